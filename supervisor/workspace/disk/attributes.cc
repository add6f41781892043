#include "supervisor/workspace/disk/attributes.h"

#include <fcntl.h>

#include <array>
#include <chrono>
#include <cmath>

namespace sandboxd {
namespace {

FileResult<Found> find_to_change(const Folder& folder, const std::string& path) {
  RETURN_IF_FAILED(check_path(path));
  RETURN_IF_FAILED(folder.check_is_writable());
  auto found = find_beneath(folder.root(), path, LastLink::Follow);
  if (found && !S_ISDIR(found->status.st_mode)) RETURN_IF_FAILED(found->check_is_file());
  return found;
}

// To the microsecond, as Node does it.
FileResult<timespec> to_timespec(double seconds) {
  constexpr double kFarthest = 9e12;
  if (!(std::abs(seconds) < kFarthest)) return file_failure(EINVAL);
  const std::chrono::microseconds time(std::llround(seconds * 1e6));
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return timespec{whole.count(), std::chrono::nanoseconds(time - whole).count()};
}

}  // namespace

FileResult<> change_mode(const Folder& folder, const std::string& path, mode_t mode) {
  constexpr mode_t kExecute = S_IXUSR | S_IXGRP | S_IXOTH;
  const auto found = find_to_change(folder, path);
  RETURN_IF_FAILED(found);
  const bool is_folder = S_ISDIR(found->status.st_mode);
  if (folder.is_persistent()) {
    const mode_t old = found->status.st_mode & ACCESSPERMS;
    const mode_t of_readers = (old >> 2) & kExecute;
    mode = (old & ~kExecute) | (mode & of_readers);
    if (is_folder || mode == old) return {};
  }
  return checked(::chmod(found->proc_path().c_str(), (mode & ACCESSPERMS) | (is_folder ? S_IRWXU : 0)));
}

FileResult<> change_times(const Folder& folder, const std::string& path, const FileTimes& times) {
  const auto found = find_to_change(folder, path);
  RETURN_IF_FAILED(found);
  const auto accessed = to_timespec(times.accessed);
  RETURN_IF_FAILED(accessed);
  const auto modified = to_timespec(times.modified);
  RETURN_IF_FAILED(modified);
  return checked(
      ::utimensat(AT_FDCWD, found->proc_path().c_str(), std::array{*accessed, *modified}.data(), 0));
}

}  // namespace sandboxd
