#include "policy/cgroup/host_resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace sandboxd {

HostResources within_cgroup_limits(HostResources machine, const CgroupLayout& layout) {
  if (const auto cores = cpu_quota_in_cores(layout)) {
    machine.cores = std::clamp(static_cast<std::int64_t>(std::ceil(*cores)), std::int64_t{1}, machine.cores);
  }
  machine.memory_bytes =
      std::min(machine.memory_bytes, memory_limit_bytes(layout).value_or(machine.memory_bytes));
  return machine;
}

HostResources measure_host() {
  cpu_set_t allowed;
  const bool has_affinity = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const HostResources machine{.cores = has_affinity ? CPU_COUNT(&allowed) : ::sysconf(_SC_NPROCESSORS_ONLN),
                              .memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)};
  return within_cgroup_limits(machine, own_cgroup_layout());
}

}  // namespace sandboxd
