#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/units.h"
#include "policy/config/fairness.h"
#include "policy/config/workspaces.h"
#include "policy/layer_mode.h"
#include "policy/limits.h"
#include "policy/network/network.h"
#include "policy/profiles.h"
#include "policy/spectre_mitigations.h"

namespace sandboxd {

enum class LogLevel : std::uint8_t { Debug, Info, Warning, Error };

enum class LogFormat : std::uint8_t { Text, Json };

// The daemon's settings. policy/config/keys.cc says what each one means. The members without a value here
// follow the host, and load_config fills them in.
struct Config {
  struct Socket {
    std::string path;
    std::string group;
    std::int64_t max_connections = 1024;
    std::int64_t max_buffered_bytes = 0;
  } socket;

  struct Http {
    std::string listen;
    std::string token_file;
    std::string metrics_token_file;
    std::string tls_cert;
    std::string tls_key;
    // As a browser writes them, once load_config is done.
    std::vector<std::string> allowed_origins;
    std::int64_t max_connections = 1024;
    std::int64_t max_header_bytes = 16 * kKiB;
    std::int64_t max_buffered_bytes = 0;
    std::int64_t header_timeout_ms = 10 * kSecondMs;
    std::int64_t transfer_timeout_ms = kMinuteMs;
    std::int64_t idle_timeout_ms = 75 * kSecondMs;
    std::int64_t ping_interval_ms = 20 * kSecondMs;
    std::int64_t ping_timeout_ms = 40 * kSecondMs;
  } http;

  struct Client {
    std::string token_file;
    bool is_administrator = false;
  };
  std::map<std::string, Client> clients;

  struct Pool {
    std::int64_t warm = 0;
    std::int64_t max_active = 0;
    std::int64_t max_busy = 0;
    std::int64_t memory_total_bytes = 0;
    std::int64_t memory_budget_bytes = 0;
    std::int64_t queue_limit = 4096;
    std::int64_t queue_bytes = 0;
    std::int64_t queue_timeout_ms = 30 * kSecondMs;
    std::int64_t start_timeout_ms = 30 * kSecondMs;
    std::int64_t max_templates = 0;
    std::int64_t template_lifetime_ms = kHourMs;
    std::int64_t drain_timeout_ms = 30 * kSecondMs;
    std::string worker_program;

    // Idle sessions keep an allowance beside the budget, or one job that asks for all of it would wipe them
    // all.
    static constexpr std::int64_t kIdleDivisor = 8;
    std::int64_t memory_with_idle_bytes() const {
      return memory_budget_bytes + memory_budget_bytes / kIdleDivisor;
    }
  } pool;

  struct Reuse {
    bool enabled = true;
    std::int64_t max_workers = 0;
    std::int64_t max_jobs = 10'000;
    std::int64_t max_age_ms = 5 * kMinuteMs;
  } reuse;

  Fairness fairness;
  Profiles profiles;

  struct Sessions {
    std::int64_t max_open = 512;
    std::int64_t user_max_open = 384;
    std::int64_t tenant_max_open = 0;
    std::int64_t idle_timeout_ms = 15 * kMinuteMs;
    std::int64_t max_idle_timeout_ms = kDayMs;
  } sessions;

  Limits limits;
  Limits ceilings = kDefaultCeilings;

  struct Input {
    std::int64_t max_code_bytes = 512 * kKiB;
    std::int64_t max_request_bytes = 64 * kMiB;
    std::int64_t max_tool_arguments_bytes = 5 * kMiB;
    std::int64_t max_depth = 1000;
  } input;

  struct Confinement {
    LayerMode cgroups = LayerMode::Auto;
    LayerMode namespaces = LayerMode::Auto;
    std::string user = "65534";
    std::int64_t cpu_percent = 100;
    SpectreMitigations spectre_mitigations = SpectreMitigations::Branches;
    bool core_dumps = false;
  } confinement;

  struct History {
    bool enabled = true;
    std::int64_t max_rows = 1'000'000;
    std::int64_t max_age_ms = 30 * kDayMs;
    std::int64_t max_bytes = 256 * kMiB;
  } history;

  struct Log {
    LogLevel level = LogLevel::Info;
    LogFormat format = LogFormat::Text;
  } log;

  WorkspaceQuota workspace;
  std::map<std::string, PersistentWorkspace> workspaces;

  struct Egress {
    std::int64_t max_requests = 512;
    std::int64_t max_memory_bytes = 512 * kMiB;
    std::int64_t connect_timeout_ms = 10 * kSecondMs;
    std::int64_t stall_timeout_ms = 4 * kSecondMs;
    std::vector<std::string> dns_servers;
  } egress;

  std::map<std::string, Network, std::less<>> networks;

  std::string state_dir;

  // What a job gets: the limits that it asks for, then its profile's, then the general ones.
  Limits limits_for(std::string_view profile, RequestedLimits requested = {}) const {
    if (const auto found = profiles.find(profile); found != profiles.end())
      requested.inherit(found->second.limits);
    return requested.over(limits);
  }
};

}  // namespace sandboxd
