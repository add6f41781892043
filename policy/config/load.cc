#include "policy/config/load.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <ranges>

#include "base/os/accounts.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "policy/caller_names.h"
#include "policy/config/added_profiles.h"
#include "policy/config/keys.h"
#include "policy/config/network_keys.h"
#include "policy/socket_paths.h"

namespace sandboxd {
namespace {

// For each key that was set, where.
using Origins = std::map<std::string, std::string, std::less<>>;

std::string default_state_dir() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::string(value != nullptr && value[0] == '/' ? value : "");
  };
  if (auto given = folder_in("STATE_DIRECTORY"); !given.empty()) return given;
  if (::geteuid() != 0) {
    if (const auto state = folder_in("XDG_STATE_HOME"); !state.empty()) return state + "/sandboxd";
    if (const auto home = folder_in("HOME"); !home.empty()) return home + "/.local/state/sandboxd";
  }
  return "/var/lib/sandboxd";
}

Result<> apply(const Setting& setting, Config& config) {
  const auto found = find_config_key(setting.name);
  if (!found) return failure("{}: {}", setting.origin, found.error());
  const Codec& codec = found->key->codec;
  const Result<> parsed = setting.is_list && codec.type != ValueType::List
                              ? failure("takes one value, not a list")
                              : codec.parse(config, found->entry, setting.value);
  if (!parsed) return failure("{}: {}: {}", setting.origin, printable(setting.name), parsed.error());
  return {};
}

// The caps that are not set share one total, so that all of them can be full at once.
void share_out_memory(Config& config, const Origins& origins, const HostResources& host) {
  const auto derive = [&](const char* key, std::int64_t& field, std::int64_t bytes) {
    if (!origins.contains(key)) field = bytes / kMiB * kMiB;
    return field;
  };
  const std::int64_t total = derive("pool.memory_total", config.pool.memory_total_bytes, host.memory_bytes);
  const std::int64_t for_requests = 2 * config.input.max_request_bytes;
  const std::int64_t buffer = std::max(
      {std::min(total / 16, 2 * kGiB), kMiB,
       origins.contains("input.max_request") ? for_requests + kMiB - 1 : std::min(for_requests, total / 8)});
  // A sixteenth is for the supervisor itself, the templates and the warm workers.
  std::int64_t left = total - total / 16;
  left -= derive("socket.max_buffered", config.socket.max_buffered_bytes, buffer);
  left -= derive("pool.queue_size", config.pool.queue_bytes, buffer);
  const std::int64_t for_http = derive("http.max_buffered", config.http.max_buffered_bytes, buffer);
  if (!config.http.listen.empty()) left -= for_http;

  constexpr std::int64_t kDivisor = Config::Pool::kIdleDivisor;
  // One job with the default limit must fit, unless it would leave the daemon nothing.
  const std::int64_t for_one_job =
      std::min((config.limits.memory_mb + kMemoryHeadroomMb) * kMiB, total / 4 * 3);
  derive("pool.memory_budget", config.pool.memory_budget_bytes,
         std::max({left / (kDivisor + 1) * kDivisor, for_one_job, 64 * kMiB}));
}

// A default gives way to the value that was set; two that were both set must agree.
Result<> fit_limits_under_ceilings(Config& config, const Origins& origins) {
  const std::int64_t affordable_mb = config.pool.memory_budget_bytes / kMiB - kMemoryHeadroomMb;
  for (const LimitKind& kind : limit_kinds()) {
    std::int64_t& limit = config.limits.*kind.field;
    std::int64_t& ceiling = config.ceilings.*kind.field;
    const auto origin = origins.find(text("limits.{}", kind.key));
    const bool is_set = origin != origins.end();
    if (is_set && !origins.contains(text("ceilings.{}", kind.key))) ceiling = std::max(ceiling, limit);
    if (is_set && limit > ceiling) {
      return failure("{}: limits.{} is above ceilings.{}", origin->second, kind.key, kind.key);
    }
    if (kind.field == &Limits::memory_mb) {
      if (is_set && limit > affordable_mb) {
        return failure("{}: limits.memory and its headroom of {}MB are above pool.memory_budget, which is {}",
                       origin->second, kMemoryHeadroomMb, format_size(config.pool.memory_budget_bytes));
      }
      ceiling = std::min(ceiling, affordable_mb);
    }
    limit = std::min(limit, ceiling);
  }
  return {};
}

// Where the first key of a table such as "users.alice" was set.
const std::string& origin_of_table(const Origins& origins, const std::string& table) {
  return origins.lower_bound(table + '.')->second;
}

Result<std::string> find_caller(const Config& config, const std::string& user) {
  if (user.starts_with('@')) {
    if (user == kHttpCaller || config.clients.contains(user.substr(1))) return user;
    return failure("there is no [clients.{}] with a token_file", printable(user.substr(1)));
  }
  return find_user(user).transform([](const Account& account) { return caller_name(account.uid); });
}

Result<> look_up_users(Config& config, const Origins& origins) {
  for (const auto& [name, rules] : config.fairness.users) {
    const auto caller = find_caller(config, name);
    if (!caller) return failure("{}: {}", origin_of_table(origins, "users." + name), caller.error());
    config.fairness.callers[*caller] = rules;
  }
  return {};
}

bool is_plain_name(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") ==
         std::string_view::npos;
}

// Names the line of the key, or of its table where the key is missing.
std::unexpected<std::string> fault_in_table(const Origins& origins, const std::string& table,
                                            const std::string& key, std::string_view what) {
  const auto origin = origins.find(text("{}.{}", table, key));
  return failure("{}: {}.{}: {}", origin != origins.end() ? origin->second : origin_of_table(origins, table),
                 printable(table), printable(key), what);
}

// An operator's own value must fit under the ceiling, and a built-in one gives way.
Result<> check_profiles(Config& config, const Origins& origins) {
  for (auto& [name, profile] : config.profiles) {
    if (!is_profile_name(name)) {
      return failure("{}: the profile \"{}\" needs a name of letters, digits, - and _",
                     origin_of_table(origins, "profiles." + name), printable(name));
    }
    if (const auto contents = contents_of(config.profiles, name); !contents) {
      const std::string key = text("profiles.{}.extends", name);
      const std::string origin = origins.contains(key) ? origins.at(key) : profile_store_in(config.state_dir);
      return failure("{}: {}: {}", origin, key, contents.error());
    }
    for (const LimitKind& kind : limit_kinds()) {
      std::int64_t& limit = profile.limits.values().*kind.field;
      const auto origin = origins.find(text("profiles.{}.limits.{}", name, kind.key));
      if (origin != origins.end() && limit > config.ceilings.*kind.field) {
        return failure("{}: {} is above ceilings.{}", origin->second, origin->first, kind.key);
      }
      limit = std::min(limit, config.ceilings.*kind.field);
    }
  }
  return {};
}

Result<> check_clients(const Config& config, const Origins& origins) {
  for (const auto& [name, client] : config.clients) {
    const std::string table = "clients." + name;
    if (name.empty() || !is_plain_name(name) || caller_name(name) == kHttpCaller) {
      return failure("{}: the client \"{}\" needs a name of letters, digits, - and _, other than \"http\"",
                     origin_of_table(origins, table), printable(name));
    }
    if (client.token_file.empty())
      return fault_in_table(origins, table, "token_file", "a file of tokens is required");
  }
  return {};
}

Result<> complete_http(Config::Http& http, const Origins& origins) {
  const auto fault = std::bind_front(fault_in_table, std::cref(origins), "http");
  if (http.tls_cert.empty() != http.tls_key.empty())
    return fault(http.tls_key.empty() ? "tls_cert" : "tls_key", "TLS needs both tls_cert and tls_key");
  for (std::string& written : http.allowed_origins) {
    written = lower_case(written);
    // Browser extensions and desktop applications have schemes of their own.
    if (written.contains("://") && !written.starts_with("http")) continue;
    const auto origin = Origin::parse(written);
    if (!origin) return fault("allowed_origins", origin.error());
    written = origin->str();
  }
  return {};
}

Result<> complete_workspaces(Config& config, const Origins& origins) {
  for (auto& [name, workspace] : config.workspaces) {
    const std::string table = "workspaces." + name;
    const auto fault = std::bind_front(fault_in_table, std::cref(origins), table);
    if (!workspace.path.starts_with('/')) return fault("path", "an absolute path is required");
    while (workspace.path.size() > 1 && workspace.path.ends_with('/')) workspace.path.pop_back();
    if (!origins.contains(table + ".users"))
      return fault("users", "a list of those who may use it is required");
    for (const std::string& user : workspace.users) {
      if (user == kHttpCaller)
        return fault("users", "@http gets no sessions: list a client of [clients.NAME]");
      const auto caller = find_caller(config, user);
      if (!caller) return fault("users", caller.error());
      workspace.callers.insert(*caller);
    }
    if (!origins.contains(table + ".max_size")) workspace.quota.max_bytes = config.workspace.max_bytes;
    if (!origins.contains(table + ".max_files")) workspace.quota.max_files = config.workspace.max_files;
  }
  return {};
}

Result<> complete_networks(Config& config, const Origins& origins) {
  for (auto& [name, network] : config.networks) {
    const std::string table = "networks." + name;
    const auto fault = std::bind_front(fault_in_table, std::cref(origins), table);
    if (name.empty() || !is_plain_name(name) ||
        !std::ranges::all_of(std::views::keys(network.secrets), is_plain_name)) {
      return failure("{}: the network \"{}\" and its secrets need names of letters, digits, - and _",
                     origin_of_table(origins, table), printable(name));
    }
    if (!origins.contains(table + ".users"))
      return fault("users", "a list of those who may use it is required");
    for (const std::string& user : network.users) {
      const auto caller = find_caller(config, user);
      if (!caller) return fault("users", caller.error());
      network.callers.insert(*caller);
    }
    if (const auto mistake = find_mistake(network)) return fault(mistake->key, mistake->what);
  }
  return {};
}

// A relative path starts at the folder of the file that holds it; on the command line, at the current one.
void anchor_paths(Config& config, const ConfigSource& source) {
  const auto anchor = [&](const std::string& key, std::string& path) {
    if (path.empty() || path.starts_with('/')) return;
    const bool is_in_file = !std::ranges::contains(source.overrides, key, &Setting::name);
    path = std::filesystem::absolute(is_in_file ? parent_folder(source.file) + '/' + path : path)
               .lexically_normal();
  };
  anchor("http.token_file", config.http.token_file);
  anchor("http.metrics_token_file", config.http.metrics_token_file);
  anchor("http.tls_cert", config.http.tls_cert);
  anchor("http.tls_key", config.http.tls_key);
  for (auto& [name, client] : config.clients) anchor(text("clients.{}.token_file", name), client.token_file);
  for (auto& [name, profile] : config.profiles) {
    for (Library& library : profile.libraries) anchor(text("profiles.{}.libraries", name), library.path);
    anchor(text("profiles.{}.warmup", name), profile.warmup);
  }
  for (auto& [name, network] : config.networks) {
    anchor(text("networks.{}.ca_file", name), network.ca_file);
    for (auto& [key, secret] : network.secrets)
      anchor(text("networks.{}.secrets.{}.file", name, key), secret.file);
  }
}

Result<> derive_the_rest(Config& config, const Origins& origins, const HostResources& host) {
  const auto derive = [&](std::string_view key, auto& field, const auto& value) {
    if (!origins.contains(key)) field = value;
  };
  derive("state_dir", config.state_dir, default_state_dir());
  derive("socket.path", config.socket.path, default_socket_path());
  derive("pool.worker_program", config.pool.worker_program, program_folder() + "/sandboxd-worker");
  derive("pool.warm", config.pool.warm, std::clamp<std::int64_t>(4 * host.cores, 8, 64));
  derive("pool.max_templates", config.pool.max_templates, std::min<std::int64_t>((host.cores + 5) / 6, 64));
  derive("reuse.max_workers", config.reuse.max_workers, 32 * host.cores);
  share_out_memory(config, origins, host);
  RETURN_IF_FAILED(fit_limits_under_ceilings(config, origins));

  // What a worker that waits holds, with room to spare.
  constexpr std::int64_t kWaitingJobBytes = 4 * kMiB;
  derive("pool.max_active", config.pool.max_active,
         std::clamp<std::int64_t>(config.pool.memory_budget_bytes / kWaitingJobBytes, 64, 2048));
  // So many can only be meant to wait.
  constexpr std::int64_t kMostMeantToCompute = 1024;
  const bool follows_slots =
      origins.contains("pool.max_active") && config.pool.max_active <= kMostMeantToCompute;
  derive("pool.max_busy", config.pool.max_busy,
         follows_slots ? config.pool.max_active : std::max<std::int64_t>(4 * host.cores, 8));
  return {};
}

}  // namespace

Result<Config> make_config(const std::vector<Setting>& settings, const HostResources& host) {
  Config config;
  config.profiles = builtin_profiles(parent_folder(program_folder()) + "/share/sandboxd");
  Origins origins;
  for (const Setting& setting : settings) {
    RETURN_IF_FAILED(apply(setting, config));
    origins[setting.name] = setting.origin;
  }
  RETURN_IF_FAILED(complete_http(config.http, origins));
  RETURN_IF_FAILED(check_clients(config, origins));
  RETURN_IF_FAILED(look_up_users(config, origins));
  RETURN_IF_FAILED(complete_workspaces(config, origins));
  RETURN_IF_FAILED(complete_networks(config, origins));
  RETURN_IF_FAILED(derive_the_rest(config, origins, host));
  RETURN_IF_FAILED(include_added_profiles(config.profiles, config.state_dir));
  RETURN_IF_FAILED(check_profiles(config, origins));
  return config;
}

Result<Config> make_config(std::vector<Setting> in_file, const ConfigSource& source,
                           const HostResources& host) {
  in_file.append_range(source.overrides);
  auto config = make_config(in_file, host);
  if (config) anchor_paths(*config, source);
  return config;
}

Result<Config> load_config(const ConfigSource& source, const HostResources& host) {
  if (source.file.empty()) return make_config({}, source, host);
  const auto content = read_file(source.file, kMiB);
  RETURN_IF_FAILED(content);
  auto settings = parse_settings(*content, source.file);
  RETURN_IF_FAILED(settings);
  return make_config(std::move(*settings), source, host);
}

}  // namespace sandboxd
