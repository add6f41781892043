#include "supervisor/workspace/disk/folder.h"

#include <algorithm>

namespace sandboxd {

std::unexpected<FileError> too_deep_for_workspace() {
  return file_failure(ENAMETOOLONG, text("A workspace is at most {} levels deep.", kDeepestEntry));
}

FileResult<> Folder::check_is_writable() const {
  if (rules_.is_writable) return {};
  return file_failure(EROFS, text("The workspace \"{}\" is read-only.", rules_.name));
}

FileResult<> Folder::check_depth(int folder, int levels) const {
  if (depth_beneath(root(), folder, kDeepestEntry) + levels <= kDeepestEntry) return {};
  return too_deep_for_workspace();
}

FileResult<> Folder::check_room(const Tally& growth) {
  using Clock = std::chrono::steady_clock;
  if (growth.bytes <= 0 && growth.entries <= 0) return {};
  const auto began = Clock::now();
  // A refusal never rests on an old figure: room may have been made from outside.
  if (is_persistent() && (began >= ledger_.trusted_until || !compare_with_quota(growth))) {
    ledger_.used = measure_tree(root(), ".", checkpoint_).content;
    const auto ended = Clock::now();
    // So that measuring a large folder takes a tenth of the time at most.
    ledger_.trusted_until = ended + std::max<Clock::duration>(std::chrono::seconds(1), 10 * (ended - began));
  }
  return compare_with_quota(growth);
}

FileResult<> Folder::charge_write(std::int64_t bytes) const {
  if (budget_ == nullptr) return {};
  if (bytes > budget_->limit - budget_->spent) {
    return file_failure(
        EDQUOT, text("The job has written {} bytes, and {} more would pass its {} (limits.maxWriteBytes).",
                     budget_->spent, bytes, format_size(budget_->limit)));
  }
  budget_->spent += bytes;
  return {};
}

FileResult<> Folder::compare_with_quota(const Tally& growth) const {
  const auto& [max_bytes, max_files] = rules_.quota;
  const Tally& used = ledger_.used;
  const auto table = [this] { return is_persistent() ? "workspaces." + rules_.name : "workspace"; };
  if (growth.bytes > 0 && growth.bytes > max_bytes - used.bytes) {
    return file_failure(
        EDQUOT, text("The workspace holds {} bytes, and {} more would pass its {} ({}.max_size).", used.bytes,
                     growth.bytes, format_size(max_bytes), table()));
  }
  if (growth.entries > 0 && growth.entries > max_files - used.entries) {
    return file_failure(
        EDQUOT,
        text("The workspace holds {} files and folders, and {} more would pass its {} ({}.max_files).",
             used.entries, growth.entries, max_files, table()));
  }
  return {};
}

}  // namespace sandboxd
