#include "supervisor/records/metrics/metrics.h"

#include "supervisor/records/metrics/timings.h"
#include "supervisor/records/metrics/usage.h"
#include "supervisor/services/network/egress.h"

namespace sandboxd {
namespace {

std::optional<double> in_megabytes(std::optional<std::int64_t> bytes) {
  return bytes.transform([](std::int64_t count) { return static_cast<double>(count) / kMiB; });
}

JsonObject percentiles_of(const Distribution& values) {
  return JsonObject()
      .add("p50", values.percentile(0.5))
      .add("p90", values.percentile(0.9))
      .add("p99", values.percentile(0.99))
      .add("max", values.percentile(1));
}

JsonObject tally_of(const std::map<std::string_view, std::uint64_t>& outcomes) {
  JsonObject by_code;
  std::uint64_t jobs = 0;
  for (const auto& [code, count] : outcomes) {
    by_code.add(code, count);
    jobs += count;
  }
  return JsonObject().add("jobs", jobs).add("outcomes", by_code);
}

}  // namespace

Metrics::Metrics(const PoolContext& context, const CgroupLayer& cgroups, const Pools& pools,
                 const Scheduler& scheduler, const Egress& egress)
    : context_(context), cgroups_(cgroups), pools_(pools), scheduler_(scheduler), egress_(egress) {}

void Metrics::count_outcome(const Outcome& outcome) {
  ++outcomes_[code_of(outcome)];
  const Timings timings(outcome.stats);
  if (timings.queue) queue_seconds_.add(*timings.queue / kSecondMs);
  if (timings.wall) wall_seconds_.add(*timings.wall / kSecondMs);
  if (timings.cpu) cpu_seconds_.add(*timings.cpu / kSecondMs);
  recent_.add(outcome, Clock::now());
}

JsonObject Metrics::stats() const {
  const auto now = Clock::now();
  const Config::Pool& limits = context_.config.pool;
  const Capacity& capacity = scheduler_.capacity();
  const ResourceUsage usage = ResourceUsage::measure();
  const RecentJobs::Summary recent = recent_.summary(now);
  JsonObject deaths;
  for (std::size_t cause = 0; cause < deaths_.size(); ++cause) {
    if (deaths_[cause] > 0) deaths.add(kDeathCauses[cause], deaths_[cause]);
  }
  return JsonObject()
      .add("uptimeMs", to_milliseconds(now - started_at_))
      .add("draining", is_draining())
      .add("canStartWorkers", can_start_workers())
      .add("pool", JsonObject()
                       .add("active", capacity.active())
                       .add("waiting", capacity.waiting())
                       .add("warm", pools_.warm_count())
                       .add("maxActive", limits.max_active)
                       .add("maxBusy", limits.max_busy))
      .add("queue", JsonObject().add("jobs", scheduler_.queued_count()).add("limit", limits.queue_limit))
      .add("reuse", scheduler_.tenant_workers().describe())
      .add("requests",
           JsonObject().add("open", egress_.queue().open()).add("queued", egress_.queue().queued()))
      .add("memory", JsonObject()
                         .add("promisedMb", capacity.reserved_bytes() / kMiB)
                         .add("budgetMb", limits.memory_budget_bytes / kMiB)
                         .add("supervisorMb", in_megabytes(usage.resident_bytes))
                         .add("hostMb", in_megabytes(usage.host_bytes))
                         .add("hostAvailableMb", in_megabytes(usage.host_available_bytes)))
      .add("recent", tally_of(recent.outcomes)
                         .add("windowMs", to_milliseconds(std::min<Clock::duration>(RecentJobs::kWindow,
                                                                                    now - started_at_)))
                         .add("queueMs", percentiles_of(recent.queue))
                         .add("wallMs", percentiles_of(recent.wall))
                         .add("cpuMs", percentiles_of(recent.cpu)))
      .add("total", tally_of(outcomes_).add("workerDeaths", deaths));
}

}  // namespace sandboxd
