#include "supervisor/jobs/job_usage.h"

#include <algorithm>

namespace sandboxd {
namespace {

double to_megabytes(std::int64_t bytes) {
  return static_cast<double>(bytes) / kMiB;
}

std::int64_t bounded(std::int64_t figure) {
  constexpr std::int64_t kLargestFigure = std::int64_t{1} << 48;
  return std::clamp<std::int64_t>(figure, 0, kLargestFigure);
}

}  // namespace

Clock::duration JobUsage::cpu() const {
  if (settled_cpu_ || !worker_) return settled_cpu_.value_or(of_calls_);
  return std::chrono::microseconds(worker_->cpu_us().value_or(cpu_before_us_) - cpu_before_us_) + of_calls_;
}

// The kernel's clock for another process lags by up to a tick while it runs, so the worker's own figure is
// used too. It is held between what the kernel has seen and what the time allows.
void JobUsage::settle(const Usage& usage, Clock::duration elapsed, Stats& stats) {
  const Clock::duration claimed =
      std::chrono::microseconds(bounded(usage.cpu_us) - cpu_before_us_) + of_calls_;
  settled_cpu_ = std::max(cpu(), std::min(claimed, elapsed));
  stats.cpu_ms = to_milliseconds(*settled_cpu_);
  stats.peak_memory_mb =
      to_megabytes(bounded(bounded(usage.peak_rss_kb) - bounded(worker_->ready_rss_kb())) * kKiB);
  if (usage.heap_bytes >= 0) stats.heap_mb = to_megabytes(usage.heap_bytes);
}

}  // namespace sandboxd
