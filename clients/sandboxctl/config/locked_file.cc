#include "clients/sandboxctl/config/locked_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/xattr.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/os/files.h"
#include "base/os/random.h"
#include "base/strings.h"

namespace sandboxd::cli {
namespace {

Result<> copy_attributes(int from, int to) {
  // The folder's default ACL may have given the copy one that the original lacks.
  ::fremovexattr(to, "system.posix_acl_access");
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(::flistxattr(from, names.data(), names.size()), 0));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string_view listed : split(names, {"\0", 1})) {
    const std::string name(listed);
    const ssize_t size = ::fgetxattr(from, name.c_str(), value.data(), value.size());
    if (size >= 0 && ::fsetxattr(to, name.c_str(), value.data(), size, 0) == 0) continue;
    // The security module labels a new file itself, and may not let us.
    if (!name.starts_with("security.")) return system_failure("cannot keep its attribute", name);
  }
  return {};
}

}  // namespace

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

Result<LockedFile> LockedFile::open(const std::string& path) {
  LockedFile file;
  file.path_ = real_path(path);
  auto folder = open_file(parent_folder(file.path_), O_RDONLY | O_DIRECTORY);
  RETURN_IF_FAILED(folder);
  file.folder_ = std::move(*folder);
  // Whoever may read the folder may lock it, so the wait has an end.
  constexpr int kTries = 1500;
  constexpr useconds_t kPause = 20'000;
  for (int tries = 1; ::flock(file.folder_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries) {
    if (tries == kTries) return failure("another process keeps {} locked", parent_folder(file.path_));
    ::usleep(kPause);
  }

  // For writing, so that a file that is read-only to this user stays as it is.
  auto original = open_file(file.path_, O_RDWR | O_NONBLOCK);
  if (!original) return failure("{}{}", original.error(), errno == EACCES ? "; try sudo" : "");
  file.original_ = std::move(*original);
  if (::fstat(file.original_.get(), &file.status_) != 0 || !S_ISREG(file.status_.st_mode))
    return failure("{} is not a regular file", path);
  auto content = read_all(file.original_.get(), path, kMiB);
  RETURN_IF_FAILED(content);
  file.content_ = std::move(*content);
  return file;
}

Result<> LockedFile::fill(int copy, std::string_view content) const {
  RETURN_IF_FAILED(write_all(copy, content));
  if (::fchown(copy, status_.st_uid, status_.st_gid) != 0) return system_failure("cannot keep its owner");
  RETURN_IF_FAILED(copy_attributes(original_.get(), copy));
  if (::fchmod(copy, status_.st_mode & ALLPERMS) != 0) return system_failure("cannot keep its mode");
  if (::fsync(copy) != 0) return system_failure("cannot write");
  return {};
}

Result<> LockedFile::replace(std::string_view content) const {
  const std::string temporary = text("{}/.sandboxctl-{}", parent_folder(path_), random_hex(6));
  const Result<> replaced = open_file(temporary, O_WRONLY | O_CREAT | O_EXCL, 0600)
                                .and_then([&](const Descriptor& copy) { return fill(copy.get(), content); })
                                .and_then([&]() -> Result<> {
                                  if (std::rename(temporary.c_str(), path_.c_str()) == 0) return {};
                                  if (errno == EBUSY)
                                    return failure("it is a mount point: mount its folder instead");
                                  return system_failure("cannot replace it");
                                });
  if (!replaced) {
    ::unlink(temporary.c_str());
    return failure("{} is unchanged: {}", path_, replaced.error());
  }
  ::fsync(folder_.get());
  return {};
}

}  // namespace sandboxd::cli
