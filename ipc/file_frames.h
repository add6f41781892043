#pragma once

#include <cstddef>
#include <cstdint>

#include "base/units.h"

// The calls by which a script reaches its workspace. The worker does nothing else until the Reply has come.
// A Call's head is the path, and the rest is what its operation takes. A failure's text is a JSON object:
// `errno`, its `code` and `meaning`, and a `detail` that may be empty.
namespace sandboxd {

// The most content that one read or write carries.
constexpr std::int64_t kLargestFileTransfer = 64 * kMiB;

// A call's path may pass this by one byte, to show that it was cut.
constexpr std::size_t kLongestFilePath = 4095;

// Each says what follows the path, and what the reply holds.
enum class FileOperation : std::uint32_t {
  Read,          // Gives as much as one reply can carry, from the offset `argument`.
  Stat,          // Gives a JSON object.
  StatLink,      // The same, and follows no link at the path's end.
  List,          // Gives, by name, each entry's type (f, d, s or o), its name and a slash.
  Access,        // `argument` is as for access(2).
  Write,         // Takes the content.
  WriteNew,      // The same, and fails if the file exists.
  Append,        // Takes the content.
  Copy,          // Takes the path of the copy.
  CopyNew,       // The same, and fails if that exists.
  MakeFolder,    // Its parent must exist.
  MakeFolders,   // Gives the path of the first that it made, if any.
  Move,          // Takes the new path.
  RemoveFile,    // Or a link.
  RemoveFolder,  // It must be empty.
  RemoveTree,    // A file, or a folder with all that it holds.
  ReadPart,      // Takes the most bytes to give, as a uint32. They start at the offset `argument`.
  WritePart,     // Takes content for the offset `argument` of a file that exists.
  Truncate,      // `argument` is the new size.
  SetMode,       // `argument` is as for chmod(2).
  SetTimes,      // Takes a FileTimes.
  Resolve,       // Gives the path from the top, without links.
};

constexpr FileOperation kLastFileOperation = FileOperation::Resolve;

// In seconds since 1970.
struct FileTimes {
  double accessed;
  double modified;
};

}  // namespace sandboxd
