// The families of GET /metrics. Alerts and dashboards depend on their names and labels.
#include <algorithm>

#include "base/version.h"
#include "supervisor/records/metrics/exposition.h"
#include "supervisor/records/metrics/metrics.h"
#include "supervisor/records/metrics/usage.h"
#include "supervisor/services/network/egress.h"

namespace sandboxd {

std::string Metrics::exposition() const {
  Exposition out;
  expose_daemon(out);
  expose_jobs(out);
  expose_pool(out);
  expose_reuse(out);
  expose_networks(out);
  expose_memory(out);
  out.counter("sandboxd_http_responses_total", "HTTP responses, by status.");
  for (const auto& [status, count] : http_responses_) out.sample(count, {{"status", std::to_string(status)}});
  for (const Gauge& gauge : gauges_) out.gauge(gauge.name, gauge.help).sample(gauge.read());
  return std::move(out).str();
}

void Metrics::expose_daemon(Exposition& out) const {
  const TemplateFacts facts = pools_.standard().facts().value_or(TemplateFacts());
  out.gauge("sandboxd_build_info", "The versions of the daemon and of V8.")
      .sample(1, {{"version", version()}, {"v8", facts.v8_version}});
  out.gauge("sandboxd_uptime_seconds", "Time since the daemon started.")
      .sample(to_milliseconds(Clock::now() - started_at_) / kSecondMs);
  out.gauge("sandboxd_draining", "1 while new jobs are refused on purpose.").sample(is_draining());
  out.gauge("sandboxd_can_start_workers", "0 while the default profile's workers fail to start.")
      .sample(can_start_workers());
  // No worker starts without the first two.
  out.gauge("sandboxd_confinement", "1 for each layer of confinement that is in force.")
      .sample(true, {{"layer", "seccomp"}})
      .sample(true, {{"layer", "rlimits"}})
      .sample(cgroups_.has_value(), {{"layer", "cgroup"}})
      .sample(!facts.namespaces_missing, {{"layer", "namespaces"}});
}

void Metrics::expose_jobs(Exposition& out) const {
  // Every series starts at zero, or rate() would miss its first event.
  const auto add = [&](std::string_view code, std::string_view blame) {
    const auto found = outcomes_.find(code);
    out.sample(found == outcomes_.end() ? 0 : found->second, {{"code", code}, {"blame", blame}});
  };
  out.counter("sandboxd_jobs_total", "Jobs that have ended, by the code of their outcome.");
  add("OK", "none");
  for (const ErrorKind& kind : error_kinds()) add(kind.name, kind.blame == Blame::System ? "system" : "user");
  out.histogram("sandboxd_job_queue_seconds", "Time that jobs waited for a worker.", queue_seconds_);
  out.histogram("sandboxd_job_duration_seconds", "Jobs' own time, without the host's delays.", wall_seconds_);
  out.histogram("sandboxd_job_cpu_seconds", "CPU time that jobs used.", cpu_seconds_);
}

void Metrics::expose_pool(Exposition& out) const {
  const Config::Pool& limits = context_.config.pool;
  const Capacity& capacity = scheduler_.capacity();
  out.gauge("sandboxd_queued_jobs", "Jobs that wait for a worker.").sample(scheduler_.queued_count());
  out.gauge("sandboxd_queued_jobs_limit", "pool.queue_limit.").sample(limits.queue_limit);
  out.gauge("sandboxd_active_jobs", "Jobs that have a worker.").sample(capacity.active());
  out.gauge("sandboxd_active_jobs_limit", "pool.max_active.").sample(limits.max_active);
  out.gauge("sandboxd_busy_jobs", "Active jobs that are not waiting on a timer, a tool or a turn.")
      .sample(capacity.active() - capacity.waiting());
  out.gauge("sandboxd_busy_jobs_limit", "pool.max_busy.").sample(limits.max_busy);

  std::map<std::string_view, int> states;
  for (const auto state : {WorkerState::Starting, WorkerState::Warm, WorkerState::Active, WorkerState::Idle,
                           WorkerState::Ending})
    states[name_of(state)] = 0;
  for (const WorkerProcess* worker : context_.workers.all()) ++states[name_of(worker->state())];
  out.gauge("sandboxd_workers", "Worker processes, by state.");
  for (const auto& [state, count] : states) out.sample(count, {{"state", state}});

  out.counter("sandboxd_worker_deaths_total", "Workers that have ended, by cause.");
  for (std::size_t cause = 0; cause < deaths_.size(); ++cause)
    out.sample(deaths_[cause], {{"cause", kDeathCauses[cause]}});
}

void Metrics::expose_reuse(Exposition& out) const {
  const TenantWorkers& workers = scheduler_.tenant_workers();
  out.gauge("sandboxd_reusable_workers", "Workers that tenants have for reuse, busy or idle.")
      .sample(workers.size());
  out.counter("sandboxd_reused_jobs_total", "Jobs that ran in a worker which had been rewound.")
      .sample(workers.counts().reused_jobs);
  out.counter("sandboxd_reusable_workers_retired_total",
              "Reusable workers that are used no more, by reason.");
  for (std::size_t reason = 0; reason < kRetirements.size(); ++reason)
    out.sample(workers.counts().retired[reason], {{"reason", kRetirements[reason]}});
}

void Metrics::expose_networks(Exposition& out) const {
  const Keeper* broker = egress_.keeper();
  if (broker == nullptr) return;
  out.gauge("sandboxd_broker_up", "1 while the egress broker is ready.").sample(broker->ready() != nullptr);
  out.counter("sandboxd_broker_deaths_total", "Times that the egress broker has died.")
      .sample(egress_.broker_deaths());
  out.gauge("sandboxd_open_requests", "Scripts' requests that are with the broker.")
      .sample(egress_.queue().open());
  out.gauge("sandboxd_queued_requests", "Scripts' requests that wait for a place.")
      .sample(egress_.queue().queued());
  out.counter("sandboxd_requests_total", "Scripts' requests that have ended, by network and result.");
  for (const auto& [name, counts] : egress_.counts()) {
    out.sample(counts.answered, {{"network", name}, {"result", "answered"}})
        .sample(counts.denied, {{"network", name}, {"result", "denied"}})
        .sample(counts.failed, {{"network", name}, {"result", "failed"}})
        .sample(counts.cancelled, {{"network", name}, {"result", "cancelled"}});
  }
  out.counter("sandboxd_request_bytes_total",
              "Their bodies and those of their responses, as they travelled.");
  for (const auto& [name, counts] : egress_.counts()) {
    out.sample(counts.sent_bytes, {{"network", name}, {"direction", "sent"}})
        .sample(counts.received_bytes, {{"network", name}, {"direction", "received"}});
  }
}

void Metrics::expose_memory(Exposition& out) const {
  out.gauge("sandboxd_memory_promised_bytes", "What is reserved for active jobs.")
      .sample(scheduler_.capacity().reserved_bytes());
  out.gauge("sandboxd_memory_budget_bytes", "pool.memory_budget.")
      .sample(context_.config.pool.memory_budget_bytes);
  const ResourceUsage usage = ResourceUsage::measure();
  const auto add = [&](std::string_view name, std::string_view help, std::optional<std::int64_t> bytes) {
    if (bytes) out.gauge(name, help).sample(*bytes);
  };
  add("sandboxd_host_memory_bytes", "The host's memory.", usage.host_bytes);
  add("sandboxd_host_memory_available_bytes", "What the host can give without swapping.",
      usage.host_available_bytes);
  add("process_resident_memory_bytes", "The supervisor's resident memory.", usage.resident_bytes);
  out.counter("process_cpu_seconds_total", "The supervisor's CPU time.").sample(usage.cpu_seconds);
}

}  // namespace sandboxd
