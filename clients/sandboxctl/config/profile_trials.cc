#include "clients/sandboxctl/config/profile_trials.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "clients/sandboxctl/config/toml_values.h"
#include "clients/sandboxctl/daemon/private_daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "policy/config/added_profiles.h"
#include "policy/config/keys.h"

namespace sandboxd::cli {

Result<Profiles> profiles_in(const Configuration& configuration) {
  Config config;
  config.profiles[std::string(kPython)].language = kPython;
  config.profiles[std::string(kShell)].language = kShell;
  for (const auto& [name, value] : configuration.values) {
    if (!name.starts_with("profiles.") || name.contains(".limits.")) continue;
    const auto found = find_config_key(name);
    RETURN_IF_FAILED(found);
    RETURN_IF_FAILED(found->key->codec.parse(config, found->entry, value));
  }
  return std::move(config.profiles);
}

Attempt<> try_profiles(const Profiles& profiles, const Configuration& configuration) {
  if (std::ranges::all_of(std::views::keys(profiles), std::bind_front(is_as_built_in, std::cref(profiles))))
    return {};
  // A private daemon stores nothing, and must find no added profile.
  std::vector<std::string> settings{"state_dir=/dev/null"};
  const auto set = [&](const std::string& key, const std::string& value, ValueType type) {
    settings.push_back(text("{}={}", key, toml_value(value, type)));
  };
  for (const auto& [key, value] : configuration.values) {
    if (key == "pool.start_timeout") set(key, value, ValueType::String);
  }
  for (const auto& [name, profile] : profiles) {
    if (is_as_built_in(profiles, name)) continue;
    const std::string table = text("profiles.{}.", name);
    set(table + "extends", join(profile.extends, "\n"), ValueType::List);
    set(table + "libraries", join(profile.libraries | std::views::transform(&Library::format), "\n"),
        ValueType::List);
    set(table + "warmup", profile.warmup, ValueType::String);
  }
  const auto daemon = PrivateDaemon::start(settings);
  RETURN_IF_FAILED(daemon);
  auto connection = Connection::open((*daemon)->socket_path());
  RETURN_IF_FAILED(connection);
  return try_profiles_in(*connection);
}

Attempt<> try_profiles_in(Connection& daemon) {
  const auto answer = daemon.call("config.check");
  RETURN_IF_FAILED(answer);
  const JsonValue result(*answer);
  if (result["ok"].is_true()) return {};
  if (result["error"]["code"].string() != "INVALID_CONFIG") return std::unexpected(refusal_in(result));
  return std::unexpected(Fault(result["error"]["message"].string(), ExitStatus::UserError));
}

}  // namespace sandboxd::cli
