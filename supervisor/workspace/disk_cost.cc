#include "supervisor/workspace/disk_cost.h"

#include <sys/resource.h>

#include <algorithm>
#include <ctime>

namespace sandboxd {

ThreadTimes ThreadTimes::of_this_thread() {
  // getrusage's own times lag by up to a tick.
  timespec cpu{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return {Clock::now(), std::chrono::seconds(cpu.tv_sec) + std::chrono::nanoseconds(cpu.tv_nsec),
          usage.ru_nivcsw};
}

void add_turn(DiskCost& cost, const ThreadTimes& start, const ThreadTimes& end, bool is_disk_shared) {
  const Clock::duration cpu = end.cpu - start.cpu;
  cost.cpu += cpu;
  cost.work +=
      is_disk_shared || end.preemptions != start.preemptions ? cpu : std::max(cpu, end.now - start.now);
}

}  // namespace sandboxd
