#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/os/descriptor.h"
#include "base/result.h"
#include "policy/cgroup/layout.h"

namespace sandboxd {

// The folder of one cgroup for each controller. On v2 they are all the same.
struct CgroupFolders {
  std::string memory;
  std::string pids;
  std::string cpu;

  std::vector<std::string> distinct() const;
  CgroupFolders child(const std::string& name) const;
};

// What the kernel's counters say about the death of a slot's worker.
struct OomEvidence {
  bool killed = false;
  // The slot's own cap was reached, rather than one above it or the host's memory.
  bool own_cap_hit = false;
};

// A cgroup that holds one worker at a time. It is reused, since making one costs more than a job does, and
// removed when destroyed.
class CgroupSlot {
 public:
  static Result<std::unique_ptr<CgroupSlot>> create(CgroupVersion version, const CgroupFolders& folders,
                                                    std::int64_t cpu_quota_us);
  CgroupSlot(CgroupVersion version, CgroupFolders folders)
      : version_(version), folders_(std::move(folders)) {}
  CgroupSlot(const CgroupSlot&) = delete;
  ~CgroupSlot();

  static constexpr std::int64_t kCpuPeriodUs = 100'000;

  // A process enters the slot by writing "0" to each of these.
  Result<std::vector<int>> procs_files();
  // Thousands of workers that wait would otherwise use up the daemon's descriptors. Each is opened again when
  // it is needed.
  void close_files();

  // The memory that is charged to it.
  std::optional<std::int64_t> used_bytes() const;

  Result<> cap_memory(std::int64_t bytes);

  // What happened since the last call. Call it once for every worker, after reaping it.
  OomEvidence take_oom_evidence();

 private:
  Result<> set_up(std::int64_t cpu_quota_us);
  Result<> open_files();

  CgroupVersion version_;
  CgroupFolders folders_;
  std::vector<Descriptor> procs_files_;
  Descriptor oom_counters_;
  // v1 only: v2 counts this among the others.
  Descriptor cap_hit_counter_;
  std::int64_t memory_cap_ = 0;
  std::int64_t oom_kills_ = 0;
  std::int64_t cap_hits_ = 0;
};

}  // namespace sandboxd
