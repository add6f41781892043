#include "clients/sandboxctl/config/configuration.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "clients/sandboxctl/config/locked_file.h"
#include "clients/sandboxctl/config/toml_editor.h"
#include "clients/sandboxctl/config/toml_removal.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "policy/config/added_profiles.h"
#include "policy/config/load.h"
#include "policy/config/references.h"

namespace sandboxd::cli {
namespace {

std::unexpected<Fault> invalid(std::string reason) {
  return std::unexpected(Fault(std::move(reason), ExitStatus::UserError));
}

bool is_closed_to_us(const std::string& path) {
  return ::access(path.c_str(), R_OK) != 0 && errno == EACCES;
}

// A running daemon takes these up only at its next start, which would be too late to hear of a fault.
Attempt<> check_for_start(Result<Config> config) {
  if (!config) return invalid(config.error());
  Config::Http& http = config->http;
  // The daemon may be able to read what we cannot. With HTTP off, its tokens and key are left alone.
  std::vector<std::string> credentials{http.token_file, http.metrics_token_file, http.tls_cert, http.tls_key};
  for (const auto& [name, client] : config->clients) credentials.push_back(client.token_file);
  if (std::ranges::any_of(credentials, is_closed_to_us)) http.listen.clear();
  for (auto& [name, network] : config->networks) {
    if (is_closed_to_us(network.ca_file)) network.ca_file.clear();
    std::erase_if(network.secrets, [](const auto& secret) { return is_closed_to_us(secret.second.file); });
  }
  if (const auto checked = check_references(*config); !checked) return invalid(checked.error());
  return {};
}

}  // namespace

Attempt<Configuration> Configuration::find(const CommonOptions& common,
                                           const std::optional<std::string>& file,
                                           std::optional<Connection>& daemon) {
  // A daemon on another host may have a file of the same name.
  if (file && find_url(common)) return Configuration{*file};
  auto connection = connect_to_daemon(common);
  auto in_force = connection ? of_daemon(*connection)
                             : failure("{}; --config FILE works without a daemon", connection.error());
  if (file && (!in_force || real_path(in_force->file) != real_path(*file))) return Configuration{*file};
  if (in_force) daemon = std::move(*connection);
  return in_force;
}

Attempt<Configuration> Configuration::of_daemon(Connection& daemon) {
  const auto answer = request(daemon, "config.get");
  RETURN_IF_FAILED(answer);
  const JsonValue result(*answer);
  Configuration configuration{result["file"].string()};
  configuration.profile_store = result["profileStore"].string();
  const JsonValue values = result["values"];
  for (const auto& [name, value] : values.members()) configuration.values.emplace_back(name, value.string());
  for (const std::string& name : result["overridden"].strings())
    configuration.overrides.push_back({name, values[name].string(), false, "the daemon's command line"});
  return configuration;
}

Attempt<Configuration> Configuration::of_file(const std::string& file) {
  const auto config = load_config({file}, measure_host());
  if (!config) return invalid(config.error());
  return Configuration{file, show_config(*config), {}, profile_store_in(config->state_dir)};
}

Attempt<> Configuration::check_file() const {
  return check_for_start(load_config({file, overrides}, measure_host()));
}

bool Configuration::is_overridden(std::string_view key) const {
  return std::ranges::contains(overrides, key, &Setting::name);
}

Attempt<std::string> reload_after_change(Connection& daemon) {
  auto answer = daemon.call("reload");
  RETURN_IF_FAILED(answer);
  const JsonValue result(*answer);
  if (result["ok"].is_true()) return answer;
  if (result["error"]["code"].string() != "UNAVAILABLE") return std::unexpected(refusal_in(result));
  print_warning(result["error"]["message"].string());
  return R"({"needRestart":[]})";
}

Attempt<std::string> change_settings(std::string content, const Configuration& target,
                                     const std::vector<Setting>& changes) {
  auto settings = parse_settings(content, target.file);
  if (!settings) return invalid(settings.error());
  for (const Setting& change : changes) {
    std::erase_if(*settings, [&](const Setting& old) { return old.name == change.name; });
    settings->push_back(change);
  }
  RETURN_IF_FAILED(check_for_start(make_config(*settings, {target.file, target.overrides}, measure_host())));

  for (const Setting& change : changes) {
    const auto found = find_config_key(change.name);
    RETURN_IF_FAILED(found);
    // The dots in the entry of a key with two stars divide tables, and are no part of a name.
    const bool is_one_name = std::ranges::count(found->key->name, '*') < 2;
    auto edited = with_setting(content, change, found->key->codec.type, is_one_name ? found->entry : "");
    if (!edited) return invalid(edited.error());
    content = std::move(*edited);
  }
  return content;
}

Attempt<std::string> remove_settings(std::string content, const Configuration& target,
                                     const std::vector<std::string>& names) {
  const auto before = parse_settings(content, target.file);
  if (!before) return invalid(before.error());
  std::vector<Setting> after = *before;
  for (const std::string& name : names) {
    const auto is_named = [&](const auto& setting) { return is_within(setting.name, name); };
    if (std::ranges::none_of(*before, is_named) && std::ranges::none_of(config_keys(), is_named)) {
      if (const auto known = find_config_key(name); !known) return invalid(known.error());
    }
    std::erase_if(after, is_named);
    auto edited = without_settings(std::move(content), name);
    if (!edited) return invalid(edited.error());
    content = std::move(*edited);
  }
  auto checked = check_for_start(make_config(after, {target.file, target.overrides}, measure_host()));
  if (!checked)
    return invalid("nothing was changed, since the rest would not be valid: " + checked.error().message);
  return content;
}

}  // namespace sandboxd::cli
