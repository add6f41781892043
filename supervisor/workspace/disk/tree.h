#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "supervisor/workspace/disk/checkpoint.h"
#include "supervisor/workspace/disk/paths.h"

// Walks over a folder and all that it holds. None follows a link or enters another mount. Each takes the
// folder as a name or path beneath `parent`.
namespace sandboxd {

// What counts towards a quota.
struct Tally {
  std::int64_t bytes = 0;
  // Files and folders.
  std::int64_t entries = 0;

  static Tally of(const FileStatus& status) { return {S_ISREG(status.st_mode) ? status.st_size : 0, 1}; }
  Tally operator-() const { return {-bytes, -entries}; }
  void operator+=(const Tally& other) {
    bytes += other.bytes;
    entries += other.entries;
  }
};

// `type` is one of readdir's, and may be DT_UNKNOWN.
using NameVisitor = std::function<FileResult<>(int folder, const std::string& name, unsigned char type)>;

// Stops at the first failure.
FileResult<> for_each_name(int parent, const std::string& name, const NameVisitor& visit);

using EntryVisitor = std::function<FileResult<>(int folder, const std::string& name, const FileStatus&)>;

// The same, with a look at each. An entry that vanishes meanwhile is left out.
FileResult<> for_each_entry(int parent, const std::string& name, const EntryVisitor& visit);

struct TreeSize {
  Tally content;
  // 0 for an empty folder, 1 for one that holds only files.
  int height = 0;
};

// Leaves out what cannot be read.
TreeSize measure_tree(int parent, const std::string& name, const Checkpoint& checkpoint = never_pause);

// Removes a file, a link, or a folder with its content. Adds what went to `removed`, even if it then fails.
FileResult<> remove_tree(int parent, const std::string& name, Tally& removed, const Checkpoint& checkpoint);

}  // namespace sandboxd
