#include "policy/config/keys.h"

#include <ranges>
#include <vector>

#include "base/strings.h"
#include "policy/config/codecs.h"
#include "policy/config/network_keys.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a path of members.
#define FIELD(path) \
  [](Config& config, [[maybe_unused]] const std::string& entry) -> auto& { return config.path; }

// NOLINTNEXTLINE(bugprone-macro-parentheses): as above.
#define ENTRIES(path) [](const Config& config) { return names_in(config.path); }

namespace sandboxd {
namespace {

using codecs::choice;
using codecs::Field;
using codecs::string;

constexpr std::int64_t kMostWorkers = 4096;
constexpr std::int64_t kMostJobs = 65'536;
constexpr std::string_view kBufferDefault =
    "a sixteenth of `pool.memory_total`, up to 2GB; on a small host an eighth, up to twice "
    "`input.max_request`";
constexpr std::int64_t kLargestSize = 1024 * kKiB * kGiB;

template <typename Map>
std::vector<std::string> names_in(const Map& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.push_back(entry.first);
  return names;
}

Codec count(const Field<std::int64_t>& field, std::int64_t minimum, std::int64_t maximum = 1'000'000) {
  return codecs::quantity(field, Quantity::Count, minimum, maximum);
}

Codec duration(const Field<std::int64_t>& field, std::int64_t minimum) {
  return codecs::quantity(field, Quantity::Milliseconds, minimum, 3650 * kDayMs);
}

Codec size(const Field<std::int64_t>& field, std::int64_t minimum, std::int64_t maximum = kLargestSize) {
  return codecs::quantity(field, Quantity::Bytes, minimum, maximum);
}

Codec layer(const Field<LayerMode>& field) {
  return choice(field, {"required", "auto", "off"});
}

void add_limits(std::vector<ConfigKey>& keys, std::string_view table, const Field<Limits>& limits,
                std::string_view role, const EntryNames& entries = nullptr) {
  for (const LimitKind& kind : limit_kinds()) {
    const auto field = [limits, &kind](Config& config, const std::string& entry) -> auto& {
      return limits(config, entry).*kind.field;
    };
    keys.push_back({text("{}.{}", table, kind.key),
                    codecs::quantity(field, kind.quantity, kind.minimum, kind.maximum),
                    text("{} `{}`: {}.", role, kind.name, kind.meaning), entries ? "the general default" : "",
                    Applies::OnReload, entries});
  }
}

void add_share(std::vector<ConfigKey>& keys, std::string_view party, const Field<Fairness::Exception>& share,
               const EntryNames& entries, std::string_view who) {
  const auto add = [&](std::string_view name, std::int64_t Fairness::Exception::* member,
                       std::int64_t minimum, std::string meaning, std::string_view otherwise) {
    const auto field = [share, member](Config& config, const std::string& entry) -> auto& {
      return share(config, entry).*member;
    };
    keys.push_back({text("{}s.*.{}", party, name), count(field, minimum), std::move(meaning), otherwise,
                    Applies::OnReload, entries});
  };
  add("weight", &Fairness::Exception::weight, 1,
      text("{}. Its share of CPU time, beside others of weight 1.", who), {});
  add("max_active", &Fairness::Exception::max_active, 0, text("In place of `fairness.{}_max_active`.", party),
      "the general cap");
  add("max_queued", &Fairness::Exception::max_queued, 0, text("In place of `fairness.{}_max_queued`.", party),
      "the general cap");
}

Codec libraries(const Field<std::vector<Library>>& field) {
  const auto parse = [=](Config& config, const std::string& entry, std::string_view value) -> Result<> {
    std::vector<Library> parsed;
    for (const std::string_view written : split(value, "\n")) {
      auto library = Library::parse(written);
      RETURN_IF_FAILED(library);
      if (std::ranges::contains(parsed, library->name, &Library::name))
        return failure("two are named \"{}\"", printable(library->name));
      parsed.push_back(std::move(*library));
    }
    field(config, entry) = std::move(parsed);
    return {};
  };
  const auto show = [=](Config& config, const std::string& entry) {
    return join(field(config, entry) | std::views::transform(&Library::format), "\n");
  };
  return {ValueType::List, parse, show};
}

void add_profiles(std::vector<ConfigKey>& keys) {
  const EntryNames entries = ENTRIES(profiles);
  keys.push_back({"profiles.*.extends",
                  codecs::list(FIELD(profiles[entry].extends)),
                  "Profiles whose libraries, warm-ups and language it has too.",
                  {},
                  Applies::OnReload,
                  entries});
  keys.push_back({"profiles.*.libraries",
                  libraries(FIELD(profiles[entry].libraries)),
                  "The files that the profile loads, each as `PATH` or `NAME=PATH`.",
                  {},
                  Applies::OnReload,
                  entries});
  keys.push_back({"profiles.*.warmup",
                  string(FIELD(profiles[entry].warmup)),
                  "A script that exercises the libraries once, in the template.",
                  {},
                  Applies::OnReload,
                  entries});
  keys.push_back({"profiles.*.warm", count(FIELD(profiles[entry].warm), 0, kMostWorkers),
                  "Workers kept ready. Above 0, the profile starts with the daemon.",
                  "it starts on first use, and then keeps 2", Applies::OnReload, entries});
  add_limits(keys, "profiles.*.limits", FIELD(profiles[entry].limits.values()), "The profile's default",
             entries);
}

void add_workspaces(std::vector<ConfigKey>& keys) {
  constexpr std::int64_t kMostFiles = 100'000'000;
  keys.push_back({"workspace.max_size", size(FIELD(workspace.max_bytes), 0),
                  "The most bytes in the files of a temporary workspace, which is a job's or a session's."});
  keys.push_back({"workspace.max_files", count(FIELD(workspace.max_files), 0, kMostFiles),
                  "The most files and folders in a temporary workspace, which is a job's or a session's."});
  const auto add = [&](std::string_view name, Codec codec, std::string meaning,
                       std::string_view otherwise = {}) {
    keys.push_back({text("workspaces.*.{}", name), std::move(codec), std::move(meaning), otherwise,
                    Applies::OnReload, ENTRIES(workspaces)});
  };
  add("path", string(FIELD(workspaces[entry].path)),
      "The absolute path of a persistent workspace, which `session.open` selects by name.", "required");
  add("users", codecs::list(FIELD(workspaces[entry].users)),
      "The users, by name or number, and the clients, as `@NAME`, who may select it.", "required");
  add("writable", choice<bool>(FIELD(workspaces[entry].is_writable), {"false", "true"}),
      "Whether sessions may change it.");
  add("max_size", size(FIELD(workspaces[entry].quota.max_bytes), 0),
      "The most bytes in its files, whoever wrote them.", "`workspace.max_size`");
  add("max_files", count(FIELD(workspaces[entry].quota.max_files), 0, kMostFiles),
      "The most files and folders in it.", "`workspace.max_files`");
}

std::vector<ConfigKey> make_keys() {
  std::vector<ConfigKey> keys{
      {"state_dir", string(FIELD(state_dir)), "The folder for what the daemon stores.",
       "`$STATE_DIRECTORY`; `/var/lib/sandboxd` for root; else `sandboxd` in the user's state folder",
       Applies::OnStart},
      {"socket.path", string(FIELD(socket.path)), "The Unix socket to listen on.",
       "`$XDG_RUNTIME_DIR/sandboxd.sock`, else `/run/sandboxd/sandboxd.sock`", Applies::OnStart},
      {"socket.group",
       string(FIELD(socket.group)),
       "A group whose members may connect, beside the socket's owner.",
       {},
       Applies::OnStart},
      {"socket.max_connections", count(FIELD(socket.max_connections), 1), "The most open connections."},
      {"socket.max_buffered", size(FIELD(socket.max_buffered_bytes), 64 * kKiB),
       "The most bytes held for all clients: unfinished requests and unread answers. Past it, the connection "
       "that holds the most is closed.",
       kBufferDefault},
      {"http.listen",
       codecs::address(FIELD(http.listen)),
       "HOST:PORT to serve HTTP on, such as `127.0.0.1:8080` or `[::]:8080`; port 0 takes a free one. Empty "
       "for no HTTP.",
       {},
       Applies::OnStart},
      {"http.token_file", string(FIELD(http.token_file)),
       "A file of bearer tokens, one a line, that may run jobs and read `/metrics`."},
      {"http.metrics_token_file", string(FIELD(http.metrics_token_file)),
       "A file of bearer tokens that may only read `/metrics`."},
      {"http.tls_cert", string(FIELD(http.tls_cert)),
       "A PEM file with the server's certificate, and then its intermediates. With it, the port speaks only "
       "TLS."},
      {"http.tls_key", string(FIELD(http.tls_key)), "A PEM file with the certificate's private key."},
      {"http.allowed_origins", codecs::list(FIELD(http.allowed_origins)),
       "The origins, such as `https://app.example.com`, whose pages may open `/v1/rpc`."},
      {"http.max_connections", count(FIELD(http.max_connections), 1),
       "The most open HTTP connections and WebSockets. An idle HTTP connection makes room for a new one."},
      {"http.max_headers", size(FIELD(http.max_header_bytes), kKiB, kMiB),
       "The largest request line and headers. `input.max_request` limits the body."},
      {"http.max_buffered", size(FIELD(http.max_buffered_bytes), 64 * kKiB),
       "As `socket.max_buffered`, for all HTTP connections and WebSockets.", kBufferDefault},
      {"http.header_timeout", duration(FIELD(http.header_timeout_ms), 1),
       "How long a new connection may stay silent, and how long a request's headers may take."},
      {"http.transfer_timeout", duration(FIELD(http.transfer_timeout_ms), 1),
       "How long a client may take to send a whole body, or to read a whole answer."},
      {"http.idle_timeout", duration(FIELD(http.idle_timeout_ms), 1),
       "How long a connection is kept between requests."},
      {"http.ping_interval", duration(FIELD(http.ping_interval_ms), 1), "How often a WebSocket is pinged."},
      {"http.ping_timeout", duration(FIELD(http.ping_timeout_ms), 1),
       "A WebSocket that is silent for this long after a ping is closed, and its jobs are aborted."},
      {"clients.*.token_file", string(FIELD(clients[entry].token_file)),
       "A file of bearer tokens, one a line, that call as `@NAME`.", "required", Applies::OnReload,
       ENTRIES(clients)},
      {"clients.*.admin",
       choice<bool>(FIELD(clients[entry].is_administrator), {"false", "true"}),
       "Whether the client is an administrator, as root is on the socket.",
       {},
       Applies::OnReload,
       ENTRIES(clients)},
      {"pool.warm", count(FIELD(pool.warm), 0, kMostWorkers), "Workers kept ready.",
       "4 a core, from 8 to 64"},
      {"pool.max_active", count(FIELD(pool.max_active), 1, kMostJobs),
       "The most jobs that have a worker at once, waiting or not.",
       "one for each 4MB of `pool.memory_budget`, from 64 to 2048"},
      {"pool.max_busy", count(FIELD(pool.max_busy), 1, kMostJobs),
       "The most jobs that compute at once. A job that waits on a timer or a tool does not count, and needs "
       "a turn to go on.",
       "4 a core, and at least 8; `pool.max_active` where that is set to 1024 or less"},
      {"pool.memory_total", size(FIELD(pool.memory_total_bytes), 64 * kMiB),
       "The memory that the defaults of the other caps share out: workers, idle sessions, the queue and "
       "buffers.",
       "the host's memory, or the limit of the daemon's cgroup"},
      {"pool.memory_budget", size(FIELD(pool.memory_budget_bytes), 64 * kMiB),
       "The most memory reserved for jobs at once: `memoryMb` and headroom for one that computes, and what "
       "it really holds for one that waits.",
       "what the other caps leave of `pool.memory_total`: about two thirds"},
      {"pool.queue_limit", count(FIELD(pool.queue_limit), 0), "The most jobs that wait for a free slot."},
      {"pool.queue_size", size(FIELD(pool.queue_bytes), kKiB),
       "The most code and data that queued jobs hold between them.", kBufferDefault},
      {"pool.queue_timeout", duration(FIELD(pool.queue_timeout_ms), 1),
       "How long the host may keep a job waiting: in the queue, and later for a core, memory or the disk."},
      {"pool.start_timeout", duration(FIELD(pool.start_timeout_ms), 1),
       "A template or worker that is not ready by then is replaced."},
      {"pool.max_templates", count(FIELD(pool.max_templates), 1, 64),
       "The most templates for one profile. Another starts when jobs wait for the forks of those that run.",
       "one for each 6 cores"},
      {"pool.template_lifetime", duration(FIELD(pool.template_lifetime_ms), 0),
       "Templates are replaced this often, which renews the address layout and hash seed that workers share. "
       "0 keeps them."},
      {"pool.drain_timeout", duration(FIELD(pool.drain_timeout_ms), 0),
       "After SIGTERM, how long accepted jobs have to finish."},
      {"pool.worker_program", string(FIELD(pool.worker_program)), "The program that templates run.",
       "`sandboxd-worker` beside `sandboxd`"},
      {"reuse.enabled", choice<bool>(FIELD(reuse.enabled), {"false", "true"}),
       "Whether a job with `isolation: \"tenant\"` may have a worker that is used again. If not, it has a "
       "process of its own."},
      {"reuse.max_workers", count(FIELD(reuse.max_workers), 1, kMostJobs),
       "The most workers that tenants have for reuse, busy or idle.", "32 a core"},
      {"reuse.max_jobs", count(FIELD(reuse.max_jobs), 1, 1'000'000'000),
       "The most jobs that one of them runs."},
      {"reuse.max_age", duration(FIELD(reuse.max_age_ms), 1),
       "How long one of them is kept after its first job began."},
      {"fairness.user_max_active", count(FIELD(fairness.user.max_active), 0),
       "The most jobs that one caller runs at once; 0 for no cap."},
      {"fairness.user_max_queued", count(FIELD(fairness.user.max_queued), 0),
       "The most jobs that one caller has queued; 0 for no cap."},
      {"fairness.user_max_connections", count(FIELD(fairness.user_max_connections), 1),
       "The most connections that one caller has open."},
      {"fairness.tenant_max_active", count(FIELD(fairness.tenant.max_active), 0),
       "The most jobs that one `tenant` label of a caller runs at once; 0 for no cap."},
      {"fairness.tenant_max_queued", count(FIELD(fairness.tenant.max_queued), 0),
       "The most jobs that one `tenant` label of a caller has queued; 0 for no cap."},
      {"sessions.max_open", count(FIELD(sessions.max_open), 0), "The most open sessions."},
      {"sessions.user_max_open", count(FIELD(sessions.user_max_open), 0),
       "The most that one caller has open; 0 for no cap."},
      {"sessions.tenant_max_open", count(FIELD(sessions.tenant_max_open), 0),
       "The most that one `tenant` label of a caller has open; 0 for no cap."},
      {"sessions.idle_timeout", duration(FIELD(sessions.idle_timeout_ms), 1),
       "A session that is not used for this long is closed, unless it set its own `idleTimeoutMs`."},
      {"sessions.max_idle_timeout", duration(FIELD(sessions.max_idle_timeout_ms), 1),
       "The highest `idleTimeoutMs`."},
      {"input.max_code", size(FIELD(input.max_code_bytes), 1, 64 * kMiB), "The largest `code`, as UTF-8."},
      {"input.max_request", size(FIELD(input.max_request_bytes), kKiB, 500 * kMiB), "The largest request."},
      {"input.max_tool_arguments", size(FIELD(input.max_tool_arguments_bytes), 2, 500 * kMiB),
       "The largest arguments of one tool call, as JSON."},
      {"input.max_depth", count(FIELD(input.max_depth), 1, 2000), "The deepest nesting of data and results."},
      {"confinement.cgroups",
       layer(FIELD(confinement.cgroups)),
       "`required`, `auto` or `off`: memory, pids and CPU caps from the kernel.",
       {},
       Applies::OnStart},
      {"confinement.namespaces",
       layer(FIELD(confinement.namespaces)),
       "`required`, `auto` or `off`: user, mount, network, IPC and UTS namespaces, with an empty root.",
       {},
       Applies::OnStart},
      {"confinement.user",
       string(FIELD(confinement.user)),
       "The user, by name or number, that workers become when the daemon is root.",
       {},
       Applies::OnStart},
      {"confinement.cpu_percent",
       count(FIELD(confinement.cpu_percent), 1, 100),
       "The share of one core that a worker's cgroup allows.",
       {},
       Applies::OnStart},
      {"confinement.spectre_mitigations",
       choice<SpectreMitigations>(FIELD(confinement.spectre_mitigations), {"off", "branches", "all"}),
       "`off`, `branches` (indirect branch speculation) or `all` (speculative store bypass too): what the "
       "kernel mitigates for the daemon and its workers.",
       {},
       Applies::OnStart},
      {"confinement.core_dumps",
       choice<bool>(FIELD(confinement.core_dumps), {"false", "true"}),
       "Whether the supervisor can dump core, and be debugged by its own user. It holds callers' code and "
       "data.",
       {},
       Applies::OnStart},
      {"history.enabled",
       choice<bool>(FIELD(history.enabled), {"false", "true"}),
       "Whether each job's outcome and stats are kept in `history.db`, in `state_dir`.",
       {},
       Applies::OnStart},
      {"history.max_rows", count(FIELD(history.max_rows), 1, 10'000'000),
       "The most jobs that the history keeps."},
      {"history.max_age", duration(FIELD(history.max_age_ms), kSecondMs),
       "How long the history keeps a job."},
      {"history.max_size", size(FIELD(history.max_bytes), 64 * kKiB),
       "The largest that the history's file grows."},
      {"log.level", choice<LogLevel>(FIELD(log.level), {"debug", "info", "warning", "error"}),
       "`debug`, `info` (a line for every job), `warning` or `error`."},
      {"log.format", choice<LogFormat>(FIELD(log.format), {"text", "json"}),
       "`text` or `json`; one record a line."},
  };
  add_share(keys, "user", FIELD(fairness.users[entry]), ENTRIES(fairness.users),
            "A user by name or number, a client as `@NAME`, or `@http`");
  add_share(keys, "tenant", FIELD(fairness.tenants[entry]), ENTRIES(fairness.tenants),
            "A `tenant` label, under any caller");
  add_workspaces(keys);
  add_network_keys(keys);
  add_limits(keys, "limits", FIELD(limits), "The default");
  add_limits(keys, "ceilings", FIELD(ceilings), "The highest");
  add_profiles(keys);
  return keys;
}

// The entry stands for all from the first `*` to the last.
std::string with_entry(const ConfigKey& key, const std::string& entry) {
  const auto star = key.name.find('*');
  if (star == std::string::npos) return key.name;
  return std::string(key.name).replace(star, key.name.rfind('*') - star + 1, entry);
}

// The part of `name` that would stand for the key's `*`. It may hold dots, as a tenant's label may.
std::string entry_in(const ConfigKey& key, std::string_view name) {
  const auto star = key.name.find('*');
  if (star == std::string::npos) return "";
  const auto last_star = key.name.rfind('*');
  const std::string_view suffix = std::string_view(key.name).substr(last_star + 1);
  const std::string between = last_star == star ? "" : key.name.substr(star + 1, last_star - star - 1);
  if (name.size() >= key.name.size() && name.starts_with(key.name.substr(0, star)) &&
      name.ends_with(suffix)) {
    const std::string_view entry = name.substr(star, name.size() - star - suffix.size());
    if (entry.contains(between)) return std::string(entry);
  }
  const auto parts = split(name, ".");
  const std::string first(parts.size() > 2 ? parts[1] : "NAME");
  return between.empty() ? first : text("{}{}{}", first, between, parts.size() > 4 ? parts[3] : "NAME");
}

}  // namespace

std::span<const ConfigKey> config_keys() {
  static const std::vector<ConfigKey> keys = make_keys();
  return keys;
}

std::vector<std::pair<std::string, std::string>> show_config(Config config) {
  std::vector<std::pair<std::string, std::string>> values;
  for (const ConfigKey& key : config_keys()) {
    for (const std::string& entry : key.entries ? key.entries(config) : std::vector<std::string>{""}) {
      // No value that can be written is negative: one that is follows another key.
      std::string value = key.codec.show(config, entry);
      if (!key.entries || !value.starts_with('-'))
        values.emplace_back(with_entry(key, entry), std::move(value));
    }
  }
  return values;
}

Result<FoundKey> find_config_key(std::string_view name) {
  std::vector<std::string> names;
  for (const ConfigKey& key : config_keys()) {
    std::string entry = entry_in(key, name);
    std::string candidate = with_entry(key, entry);
    if (candidate == name) return FoundKey{&key, std::move(entry)};
    names.push_back(std::move(candidate));
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  return failure("unknown key \"{}\"; the nearest is \"{}\"", printable(name),
                 printable(nearest_name(name, candidates)));
}

}  // namespace sandboxd
