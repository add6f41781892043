#pragma once

#include "ipc/frames.h"
#include "supervisor/io/event_loop.h"
#include "supervisor/model/outcome.h"
#include "supervisor/pool/worker.h"

namespace sandboxd {

// The CPU time and memory of one job, on a worker that may have run others.
class JobUsage {
 public:
  // `worker` outlives this.
  explicit JobUsage(const Lease& worker) : worker_(worker), cpu_before_us_(worker->cpu_us().value_or(0)) {}

  // For work that the supervisor did on the job's behalf.
  void add_cpu(Clock::duration cpu) { of_calls_ += cpu; }
  // Takes the last figures, from the worker or from its exit. Nothing is read from the worker afterwards.
  void settle(const Usage& usage, Clock::duration elapsed, Stats& stats);

  Clock::duration cpu() const;

 private:
  const Lease& worker_;
  std::int64_t cpu_before_us_;
  Clock::duration of_calls_{};
  std::optional<Clock::duration> settled_cpu_;
};

}  // namespace sandboxd
