#pragma once

#include <cstdint>

#include "policy/cgroup/layout.h"

namespace sandboxd {

// What this process may use.
struct HostResources {
  std::int64_t cores = 1;
  std::int64_t memory_bytes = 0;
};

// `machine`, lowered to the limits of the cgroups in `layout` and of those above them.
HostResources within_cgroup_limits(HostResources machine, const CgroupLayout& layout);

// Follows the CPU affinity, and a container's limits.
HostResources measure_host();

}  // namespace sandboxd
