#include "supervisor/workspace/disk/tree.h"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <memory>

#include "base/result.h"

namespace sandboxd {
namespace {

// Each level takes a descriptor. Only another program can have made a tree this deep.
constexpr int kDeepestWalk = 256;

void measure_level(int parent, const std::string& name, int level, TreeSize& size,
                   const Checkpoint& checkpoint) {
  if (level > kDeepestWalk) return;
  std::ignore = for_each_entry(parent, name, [&](int folder, const std::string& entry, const auto& status) {
    checkpoint(0);
    size.content += Tally::of(status);
    size.height = std::max(size.height, level);
    if (S_ISDIR(status.st_mode)) measure_level(folder, entry, level + 1, size, checkpoint);
    return FileResult<>();
  });
}

FileResult<> remove_level(int parent, const std::string& name, const FileStatus& status, int level,
                          Tally& removed, const Checkpoint& checkpoint) {
  checkpoint(0);
  const bool is_folder = S_ISDIR(status.st_mode);
  if (is_folder) {
    if (level > kDeepestWalk) return file_failure(ELOOP, "The folders are nested too deep to be removed.");
    RETURN_IF_FAILED(
        for_each_entry(parent, name, [&](int folder, const std::string& entry, const auto& inner) {
          return remove_level(folder, entry, inner, level + 1, removed, checkpoint);
        }));
  }
  if (::unlinkat(parent, name.c_str(), is_folder ? AT_REMOVEDIR : 0) != 0 && errno != ENOENT)
    return file_failure();
  removed += Tally::of(status);
  return {};
}

}  // namespace

FileResult<> for_each_name(int parent, const std::string& name, const NameVisitor& visit) {
  auto opened = open_beneath(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  RETURN_IF_FAILED(opened);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::fdopendir(opened->get()), ::closedir);
  if (!listing) return file_failure();
  const int folder = opened->release();
  for (;;) {
    errno = 0;
    const dirent* entry = ::readdir(listing.get());
    if (entry == nullptr) return errno == 0 ? FileResult<>() : file_failure();
    const std::string entry_name = entry->d_name;
    if (entry_name != "." && entry_name != "..") RETURN_IF_FAILED(visit(folder, entry_name, entry->d_type));
  }
}

FileResult<> for_each_entry(int parent, const std::string& name, const EntryVisitor& visit) {
  return for_each_name(parent, name,
                       [&](int folder, const std::string& entry, unsigned char) -> FileResult<> {
                         FileStatus status{};
                         if (::fstatat(folder, entry.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0)
                           return visit(folder, entry, status);
                         return errno == ENOENT ? FileResult<>() : file_failure();
                       });
}

TreeSize measure_tree(int parent, const std::string& name, const Checkpoint& checkpoint) {
  TreeSize size;
  measure_level(parent, name, 1, size, checkpoint);
  return size;
}

FileResult<> remove_tree(int parent, const std::string& name, Tally& removed, const Checkpoint& checkpoint) {
  FileStatus status{};
  RETURN_IF_FAILED(checked(::fstatat(parent, name.c_str(), &status, AT_SYMLINK_NOFOLLOW)));
  return remove_level(parent, name, status, 1, removed, checkpoint);
}

}  // namespace sandboxd
