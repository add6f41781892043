#pragma once

#include <memory>
#include <string>
#include <vector>

#include "policy/cgroup/layout.h"
#include "policy/cgroup/slot.h"

namespace sandboxd {

// The daemon's cgroups: a folder `sandboxd-ID` beneath its own cgroup in each hierarchy, with a slot in it
// for each worker. Nothing above the daemon's own cgroup is ever written.
//
// A living daemon holds a lock on its folders. One that nobody has locked was left by a daemon that was
// killed, and is removed by the next to start.
class CgroupTree {
 public:
  // Tries the whole sequence, a first slot too, so that the error is the one an operator has to mend.
  static Result<std::unique_ptr<CgroupTree>> create(const CgroupLayout& layout, std::int64_t cpu_percent);

  CgroupTree() = default;
  CgroupTree(const CgroupTree&) = delete;
  // Every slot must be back or destroyed by now.
  ~CgroupTree();

  CgroupVersion version() const { return version_; }

  Result<std::unique_ptr<CgroupSlot>> acquire();
  // The slot's worker must have been reaped.
  void release(std::unique_ptr<CgroupSlot> slot);

  // Removes some of the slots that were free all the time since the last call. Says whether any is still
  // free.
  bool remove_spare_slots();

 private:
  Result<> set_up(const CgroupLayout& layout, std::int64_t cpu_percent);
  Result<> claim_folders();
  Result<> check_delegation() const;
  Result<> enable_controllers();
  void restore_own_cgroup();

  CgroupVersion version_ = CgroupVersion::V2;
  CgroupFolders own_;
  CgroupFolders root_;
  std::vector<Descriptor> locks_;
  bool moved_to_leaf_ = false;
  std::int64_t cpu_quota_us_ = 0;
  std::int64_t slots_made_ = 0;
  std::vector<std::unique_ptr<CgroupSlot>> free_;
  std::size_t fewest_free_ = 0;
};

// The cgroup layer, or why it is not in force.
using CgroupLayer = Result<std::unique_ptr<CgroupTree>>;

}  // namespace sandboxd
