#include "tests/support/host.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/os/files.h"
#include "base/strings.h"
#include "tests/support/checks.h"
#include "tests/support/process.h"
#include "tests/support/temp_folder.h"

namespace sandboxd::test {

std::string proc_path(pid_t pid, std::string_view name) {
  return text("/proc/{}/{}", pid, name);
}

std::string proc_file(pid_t pid, std::string_view name) {
  return must(read_file(proc_path(pid, name)));
}

std::string proc_field(pid_t pid, std::string_view file, std::string_view name) {
  const std::string content = proc_file(pid, file);
  for (const std::string_view line : split(content, "\n")) {
    if (line.starts_with(name)) return join(split(line.substr(name.size()), " \t"), " ");
  }
  throw std::runtime_error(text("{} has no {}", proc_path(pid, file), name));
}

void check_peak_memory_below(pid_t pid, std::int64_t bytes) {
  if (!is_sanitized()) CHECK(must(parse_size(proc_field(pid, "status", "VmHWM:"))) < bytes);
}

std::int64_t cpu_time_ms(pid_t pid) {
  clockid_t clock = 0;
  timespec used{};
  if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &used) != 0)
    throw std::runtime_error(text("process {} is gone", pid));
  return used.tv_sec * kSecondMs + used.tv_nsec / 1'000'000;
}

bool has_ended(pid_t pid) {
  const auto status = read_file(proc_path(pid, "status"));
  return !status || status->contains("State:\tZ");
}

bool is_gone(pid_t pid) {
  return !exists(proc_path(pid, ""));
}

CgroupLayout cgroups_of(pid_t pid) {
  return parse_cgroup_layout(proc_file(pid, "cgroup"), proc_file(::getpid(), "mountinfo"));
}

std::string memory_cap_file(CgroupVersion version, const std::string& folder) {
  return folder + (version == CgroupVersion::V1 ? "/memory.limit_in_bytes" : "/memory.max");
}

bool host_offers_cgroups() {
  const CgroupLayout own = own_cgroup_layout();
  return std::ranges::all_of(std::array{own.memory, own.pids, own.cpu}, [](const auto& place) {
    // On v2 the daemon would share its cgroup with this test, which only the root cgroup allows.
    return place && ::access(place->folder.c_str(), W_OK) == 0 && !exists(place->folder + "/cgroup.type");
  });
}

bool host_offers_namespaces() {
  return run({.words = {"unshare", "--map-root-user", "--mount", "--net", "--ipc", "true"},
              .user = is_root() ? std::optional(kOrdinaryUser) : std::nullopt})
             .status == 0;
}

}  // namespace sandboxd::test
