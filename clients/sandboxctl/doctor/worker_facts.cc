#include "clients/sandboxctl/doctor/worker_facts.h"

#include "base/os/files.h"
#include "base/strings.h"
#include "clients/sandboxctl/terminal/table.h"
#include "policy/cgroup/layout.h"

namespace sandboxd::cli {
namespace {

std::string proc_file(pid_t pid, std::string_view name) {
  return read_file(text("/proc/{}/{}", pid, name)).value_or("");
}

// The word after `name`, on the line that starts with it; `skipped` words on.
std::string_view field(std::string_view file, std::string_view name, std::size_t skipped = 0) {
  for (const std::string_view line : split(file, "\n")) {
    if (!line.starts_with(name)) continue;
    const auto words = split(line.substr(name.size()), " \t");
    return skipped < words.size() ? words[skipped] : "";
  }
  return "";
}

std::string_view hard_limit(std::string_view limits, std::string_view name) {
  return field(limits, name, 1);
}

std::string show_bytes(std::int64_t bytes) {
  return show_megabytes(static_cast<double>(bytes) / kMiB);
}

}  // namespace

Result<WorkerFacts> WorkerFacts::read(pid_t worker, pid_t supervisor) {
  WorkerFacts facts;
  facts.supervisor_status_ = proc_file(supervisor, "status");
  facts.limits_ = proc_file(worker, "limits");
  facts.mounts_ = proc_file(worker, "mountinfo");
  facts.uid_map_ = proc_file(worker, "uid_map");
  if (const auto place =
          parse_cgroup_layout(proc_file(worker, "cgroup"), proc_file(::getpid(), "mountinfo")).memory) {
    const char* cap = place->version == CgroupVersion::V2 ? "/memory.max" : "/memory.limit_in_bytes";
    facts.cgroup_folder_ = place->folder;
    facts.cgroup_cap_ = parse_integer(trim(read_file(place->folder + cap).value_or("")));
  }
  // Last, to show that it lived while the rest was read. A zombie has no memory to list.
  facts.status_ = proc_file(worker, "status");
  if (parse_integer(field(facts.status_, "PPid:")) != supervisor || field(facts.status_, "VmData:").empty())
    return failure("/proc does not show the worker: try as root, in the daemon's container if it has one");
  return facts;
}

Result<std::string> WorkerFacts::privileges() const {
  const std::string_view uid = field(status_, "Uid:");
  if (uid == "0") return failure("a worker runs as root");
  if (parse_integer(field(status_, "CapPrm:")) != 0) return failure("a worker has capabilities");
  if (field(status_, "NoNewPrivs:") != "1") return failure("a worker may gain privileges");
  return text("a worker has uid {}, no capability, and no way to gain one", uid);
}

Result<std::string> WorkerFacts::seccomp() const {
  if (field(status_, "Seccomp:") != "2") return failure("a worker has no seccomp filter");
  // A container or a unit puts filters on the supervisor too. Linux counts them from 5.9 on.
  const auto own = parse_integer(field(status_, "Seccomp_filters:"));
  const auto inherited = parse_integer(field(supervisor_status_, "Seccomp_filters:"));
  if (!own || !inherited) return "a worker has a seccomp filter";
  if (*own <= *inherited) return failure("a worker has no seccomp filter of its own");
  return text("a worker has {} filters more than the supervisor", *own - *inherited);
}

Result<std::string> WorkerFacts::rlimits() const {
  for (const char* name : {"Max processes", "Max file size", "Max core file size"}) {
    if (hard_limit(limits_, name) != "0") return failure("a worker's \"{}\" is not 0", name);
  }
  const auto data = parse_integer(hard_limit(limits_, "Max data size"));
  if (!data) return failure("a worker has no RLIMIT_DATA");
  return text("a worker may have {} of data, and no process, file or core dump", show_bytes(*data));
}

Result<std::string> WorkerFacts::namespaces() const {
  if (!trim(uid_map_).empty()) return failure("a worker has no user namespace of its own");
  if (split(mounts_, "\n").size() != 1 || !mounts_.contains(" / ro,") || !mounts_.contains(" - tmpfs "))
    return failure("a worker sees the host's mounts");
  return "a worker has a user namespace without ids, and one mount: a read-only tmpfs";
}

Result<std::string> WorkerFacts::cgroup() const {
  // On v1, no cap reads as a number near the largest.
  constexpr std::int64_t kNoCap = std::int64_t{1} << 60;
  if (!cgroup_folder_.contains("/worker-")) return failure("a worker has no cgroup of its own");
  if (cgroup_cap_.value_or(kNoCap) >= kNoCap) return failure("{} has no memory cap", cgroup_folder_);
  return text("a worker is in a cgroup of its own, capped at {}", show_bytes(*cgroup_cap_));
}

}  // namespace sandboxd::cli
