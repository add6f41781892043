#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "supervisor/workspace/disk/checkpoint.h"
#include "supervisor/workspace/disk/paths.h"

namespace sandboxd {

// Where temporary workspaces lie: BASE/workspaces-v1/DAEMON/WORKSPACE. A daemon holds a flock on its own
// folder for as long as it lives, so one that can be locked is an orphan. The folder above is locked while a
// daemon's folder is made or judged. Any thread may call these methods, and they block.
class TemporaryStore {
 public:
  explicit TemporaryStore(const std::string& base) : path_(base + "/workspaces-v1") {}

  // Makes the workspace, and the folders above it, on first use.
  FileResult<Descriptor> open(const std::string& workspace);
  // One that is left for want of a descriptor goes with the next.
  FileResult<> remove(const std::string& workspace, const Checkpoint& checkpoint);

  bool may_hold_orphans() const;
  // Gives the number of dead daemons whose workspaces it removed.
  FileResult<int> remove_orphans(const Checkpoint& checkpoint) const;

  // Removes all that this daemon made. Nothing may be called after it.
  FileResult<> close();

 private:
  FileResult<Descriptor> lock_shared_folder() const;
  FileResult<int> own_folder();
  FileResult<> claim_own_folder();

  const std::string path_;
  std::mutex mutex_;
  std::string own_name_;
  Descriptor own_;
  std::vector<std::string> unremoved_;
};

}  // namespace sandboxd
