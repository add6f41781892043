#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "supervisor/jobs/scheduler.h"
#include "supervisor/pool/pools.h"
#include "supervisor/records/metrics/histogram.h"
#include "supervisor/records/metrics/recent.h"

namespace sandboxd {

class Egress;
class Exposition;

// Counts what happens, and reports it together with the daemon's present state. Every label comes from a
// closed list of the daemon's own, and never from a client or a script.
class Metrics {
 public:
  Metrics(const PoolContext& context, const CgroupLayer& cgroups, const Pools& pools,
          const Scheduler& scheduler, const Egress& egress);

  void count_outcome(const Outcome& outcome);
  void count_death(DeathCause cause) { ++deaths_[std::to_underlying(cause)]; }
  void count_http_response(int status) { ++http_responses_[status]; }

  // For a figure that another part keeps. `read` is called at each scrape.
  void add_gauge(std::string name, std::string help, std::function<std::int64_t()> read) {
    gauges_.push_back({std::move(name), std::move(help), std::move(read)});
  }

  bool is_draining() const { return scheduler_.refusal().has_value(); }
  bool can_start_workers() const { return !pools_.standard().trouble(); }

  // The body of GET /metrics.
  std::string exposition() const;
  // The result of the method `stats`.
  JsonObject stats() const;

 private:
  struct Gauge {
    std::string name;
    std::string help;
    std::function<std::int64_t()> read;
  };

  void expose_daemon(Exposition& out) const;
  void expose_jobs(Exposition& out) const;
  void expose_pool(Exposition& out) const;
  void expose_reuse(Exposition& out) const;
  void expose_networks(Exposition& out) const;
  void expose_memory(Exposition& out) const;

  PoolContext context_;
  const CgroupLayer& cgroups_;
  const Pools& pools_;
  const Scheduler& scheduler_;
  const Egress& egress_;
  Clock::time_point started_at_ = Clock::now();
  // By code_of().
  std::map<std::string_view, std::uint64_t> outcomes_;
  std::array<std::uint64_t, kDeathCauses.size()> deaths_{};
  std::map<int, std::uint64_t> http_responses_;
  Histogram queue_seconds_;
  Histogram wall_seconds_;
  Histogram cpu_seconds_;
  RecentJobs recent_;
  std::vector<Gauge> gauges_;
};

}  // namespace sandboxd
