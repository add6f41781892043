#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"

namespace sandboxd::cli {

// What the kernel shows to any user of a worker that has a job. None of it is the daemon's word.
class WorkerFacts {
 public:
  // Fails unless this process can see `worker`, as a child of `supervisor`.
  static Result<WorkerFacts> read(pid_t worker, pid_t supervisor);

  // Each gives the proof of its layer, or what is wrong.
  Result<std::string> privileges() const;
  Result<std::string> seccomp() const;
  Result<std::string> rlimits() const;
  Result<std::string> namespaces() const;
  Result<std::string> cgroup() const;

 private:
  std::string supervisor_status_;
  std::string status_;
  std::string limits_;
  std::string mounts_;
  std::string uid_map_;
  std::string cgroup_folder_;
  std::optional<std::int64_t> cgroup_cap_;
};

}  // namespace sandboxd::cli
