#include "supervisor/workspace/disk/paths.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <array>
#include <climits>

#include "base/os/files.h"
#include "base/strings.h"
#include "ipc/file_frames.h"

namespace sandboxd {
namespace {

std::unexpected<FileError> outside() {
  return file_failure(
      EACCES, "The path leads outside the workspace. Use a relative path within it, such as \"out.csv\".");
}

}  // namespace

FileResult<> check_path(const std::string& path) {
  if (path.empty()) return file_failure(ENOENT);
  if (path.size() > kLongestFilePath) return file_failure(ENAMETOOLONG);
  if (path.contains('\0')) return file_failure(EINVAL, "The path holds a NUL character.");
  if (path.starts_with('/')) return outside();
  int depth = 0;
  for (const std::string_view step : split(path, "/")) {
    if (step != ".") depth += step == ".." ? -1 : 1;
    if (depth < 0) return outside();
  }
  return {};
}

std::string normalize_path(std::string_view path) {
  std::vector<std::string_view> steps;
  for (const std::string_view step : split(path, "/")) {
    if (step == "..") {
      steps.pop_back();
    } else if (step != ".") {
      steps.push_back(step);
    }
  }
  return join(steps, "/");
}

FileResult<Descriptor> open_beneath(int folder, const std::string& path, int flags, mode_t mode) {
  const open_how how{.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC),
                     .mode = mode,
                     .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS | RESOLVE_NO_XDEV};
  // The kernel gives up on a `..` if anything on the host was renamed meanwhile.
  constexpr int kMostAttempts = 1000;
  for (int attempt = 1;; ++attempt) {
    Descriptor opened(static_cast<int>(::syscall(SYS_openat2, folder, path.c_str(), &how, sizeof how)));
    if (opened) return opened;
    if (errno == EXDEV) return outside();
    if (errno == ENOSYS) {
      return file_failure(
          ENOSYS, "Workspaces need openat2, which takes Linux 5.6 and which RestrictSUIDSGID= turns off.");
    }
    if ((errno != EAGAIN && errno != EINTR) || attempt == kMostAttempts) return file_failure();
  }
}

FileResult<> Found::check_is_file() const {
  if (S_ISDIR(status.st_mode)) return file_failure(EISDIR);
  if (!S_ISREG(status.st_mode)) return file_failure(EACCES, "It is not a regular file.");
  return {};
}

FileResult<Descriptor> Found::open(int flags) const {
  RETURN_IF_FAILED(check_is_file());
  // Without O_NONBLOCK, another program's lease on the file would hold the thread up.
  Descriptor file(::open(proc_path().c_str(), flags | O_CLOEXEC | O_NONBLOCK));
  if (!file) return file_failure();
  return file;
}

std::string Found::proc_path() const {
  return text("/proc/self/fd/{}", handle.get());
}

FileResult<Found> find_beneath(int folder, const std::string& path, LastLink last_link) {
  auto handle = open_beneath(folder, path, O_PATH | (last_link == LastLink::Keep ? O_NOFOLLOW : 0));
  RETURN_IF_FAILED(handle);
  Found found{std::move(*handle), {}};
  RETURN_IF_FAILED(checked(::fstat(found.handle.get(), &found.status)));
  return found;
}

FileResult<FileStatus> Place::status() const {
  FileStatus status{};
  RETURN_IF_FAILED(checked(::fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW)));
  if (wants_folder && !S_ISDIR(status.st_mode)) return file_failure(ENOTDIR);
  return status;
}

FileResult<Place> locate(int root, std::string path) {
  const bool wants_folder = path.ends_with('/');
  path.erase(path.find_last_not_of('/') + 1);
  const std::string name = path.substr(path.rfind('/') + 1);
  const bool is_dots = name == "." || name == "..";
  auto folder = open_beneath(root, is_dots ? path : parent_folder(path), O_PATH | O_DIRECTORY);
  RETURN_IF_FAILED(folder);
  return Place{std::move(*folder), is_dots ? "." : name, wants_folder};
}

FileResult<Place> locate_through_links(int root, std::string path) {
  constexpr int kMostLinks = 40;
  for (int links = 0; links <= kMostLinks; ++links) {
    auto place = locate(root, path);
    if (!place || place->wants_folder) return place;
    std::array<char, PATH_MAX> target;
    const ssize_t size = ::readlinkat(place->folder.get(), place->name.c_str(), target.data(), target.size());
    if (size <= 0) return place;
    if (target.front() == '/') return outside();
    path = parent_folder(path) + '/' + std::string(target.data(), static_cast<std::size_t>(size));
  }
  return file_failure(ELOOP);
}

int depth_beneath(int root, int folder, int most) {
  FileStatus top{};
  ::fstat(root, &top);
  int depth = 0;
  for (std::string up = "."; depth < most; up += "/..", ++depth) {
    FileStatus here{};
    if (::fstatat(folder, up.c_str(), &here, 0) == 0 && here.st_ino == top.st_ino &&
        here.st_dev == top.st_dev)
      break;
  }
  return depth;
}

}  // namespace sandboxd
