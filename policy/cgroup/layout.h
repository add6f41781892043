#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sandboxd {

enum class CgroupVersion : std::uint8_t { V1, V2 };

// A process's cgroup in the hierarchy that holds one controller.
struct CgroupPlace {
  CgroupVersion version = CgroupVersion::V2;
  std::string mount_point;
  std::string folder;
};

// Found by controller, because a hybrid host mounts a v2 tree that holds none of these.
struct CgroupLayout {
  std::optional<CgroupPlace> memory;
  std::optional<CgroupPlace> pids;
  std::optional<CgroupPlace> cpu;
};

// From the texts of /proc/PID/cgroup and /proc/PID/mountinfo.
CgroupLayout parse_cgroup_layout(std::string_view memberships, std::string_view mounts);
CgroupLayout own_cgroup_layout();

// The tightest limit on the cgroup and on those above it; nothing where none is set.
std::optional<double> cpu_quota_in_cores(const CgroupLayout& layout);
std::optional<std::int64_t> memory_limit_bytes(const CgroupLayout& layout);

// The outermost of these cgroups that the OOM killer ends as a whole, by `memory.oom.group`.
std::optional<std::string> oom_group_folder(const CgroupLayout& layout);

}  // namespace sandboxd
