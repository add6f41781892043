#pragma once

#include <chrono>
#include <string>

#include "policy/config/workspaces.h"
#include "supervisor/workspace/disk/tree.h"

namespace sandboxd {

// The most levels of files and folders that can be made in a workspace.
constexpr int kDeepestEntry = 32;

std::unexpected<FileError> too_deep_for_workspace();

// The configuration as it stood when an operation was asked for.
struct FolderRules {
  WorkspaceQuota quota;
  bool is_writable = true;
  // Empty for a temporary workspace.
  std::string name;

  bool is_persistent() const { return !name.empty(); }
};

// What a workspace holds, kept from one operation to the next.
struct Ledger {
  Tally used;
  // Other programs change a persistent workspace, so it is measured again after this time.
  std::chrono::steady_clock::time_point trusted_until;
};

// What one job has written, against `maxWriteBytes`.
struct WriteBudget {
  std::int64_t limit = 0;
  std::int64_t spent = 0;
};

// A workspace's top folder, open for one operation, and what may be added to it.
class Folder {
 public:
  Folder(Descriptor root, FolderRules rules, Ledger& ledger, Checkpoint checkpoint = never_pause)
      : root_(std::move(root)),
        rules_(std::move(rules)),
        ledger_(ledger),
        checkpoint_(std::move(checkpoint)) {}

  int root() const { return root_.get(); }
  bool is_persistent() const { return rules_.is_persistent(); }
  const WorkspaceQuota& quota() const { return rules_.quota; }
  const Checkpoint& checkpoint() const { return checkpoint_; }

  // For what is made here, before the umask.
  mode_t file_mode() const { return is_persistent() ? 0664 : 0600; }
  mode_t folder_mode() const { return is_persistent() ? 0775 : 0700; }

  FileResult<> check_is_writable() const;

  // Whether `levels` more fit beneath `folder`.
  FileResult<> check_depth(int folder, int levels) const;

  // Call the first before a change and the second after it. What adds nothing always fits.
  FileResult<> check_room(const Tally& growth);
  void record(const Tally& change) { ledger_.used += change; }

  // `budget` outlives this. Without one, only the quota limits what is written.
  void charge_writes_to(WriteBudget& budget) { budget_ = &budget; }
  // Before content is written.
  FileResult<> charge_write(std::int64_t bytes) const;

  // The next check_room measures a persistent workspace afresh.
  void distrust_ledger() { ledger_.trusted_until = {}; }

 private:
  FileResult<> compare_with_quota(const Tally& growth) const;

  Descriptor root_;
  FolderRules rules_;
  Ledger& ledger_;
  Checkpoint checkpoint_;
  WriteBudget* budget_ = nullptr;
};

}  // namespace sandboxd
