#pragma once

#include <sys/stat.h>

#include <string>

#include "base/os/descriptor.h"
#include "supervisor/workspace/disk/file_error.h"

// From a path that a script or client chose to a descriptor. The kernel keeps each lookup beneath the folder
// that it starts from, so nothing here checks a path and then trusts it.
namespace sandboxd {

using FileStatus = struct stat;

// Refuses by its text alone a path that is malformed or leads out, whether or not its folders exist.
FileResult<> check_path(const std::string& path);

// A path that check_path accepts, without its `.`, `..` and spare slashes. The top is "".
std::string normalize_path(std::string_view path);

// Follows no `..`, link or mount that leads out of `folder`. With O_PATH in `flags` it opens no FIFO or
// device.
FileResult<Descriptor> open_beneath(int folder, const std::string& path, int flags, mode_t mode = 0);

// What a path led to. It is held, and not opened: its type can be looked at first.
struct Found {
  Descriptor handle;
  FileStatus status;

  // Fails for anything but a regular file.
  FileResult<> check_is_file() const;
  // Opens this very file, whatever has become of its name.
  FileResult<Descriptor> open(int flags) const;
  // A path that leads to this very file, for calls that take no such descriptor.
  std::string proc_path() const;
};

enum class LastLink : std::uint8_t { Follow, Keep };

FileResult<Found> find_beneath(int folder, const std::string& path, LastLink last_link);

// A name in a folder, for calls that make, move or remove it. These never follow a link in that name.
struct Place {
  Descriptor folder;
  // It has no slash and is not "..". For a path that ends in "." or "..", it is ".".
  std::string name;
  // The path ended in a slash.
  bool wants_folder = false;

  FileResult<FileStatus> status() const;
};

FileResult<Place> locate(int root, std::string path);

// Where a write to `path` would land: a link at its end is followed, even if its target is yet to be made.
FileResult<Place> locate_through_links(int root, std::string path);

// How many levels `folder` lies beneath `root`, counting no further than `most`.
int depth_beneath(int root, int folder, int most);

}  // namespace sandboxd
