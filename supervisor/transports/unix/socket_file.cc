#include "supervisor/transports/unix/socket_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/os/accounts.h"
#include "base/os/files.h"
#include "ipc/unix_socket.h"

namespace sandboxd {
namespace {

Descriptor new_socket() {
  return Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

}  // namespace

Result<std::unique_ptr<SocketFile>> SocketFile::create(const Config::Socket& settings) {
  RETURN_IF_FAILED(unix_address(settings.path));
  RETURN_IF_FAILED(make_folders(parent_folder(settings.path), 0755));
  auto file = std::make_unique<SocketFile>(settings.path);
  RETURN_IF_FAILED(file->lock());
  RETURN_IF_FAILED(file->remove_stale_socket());
  RETURN_IF_FAILED(file->listen(settings.group));
  return file;
}

SocketFile::~SocketFile() {
  if (is_bound_) ::unlink(path_.c_str());
  if (lock_) ::unlink((path_ + ".lock").c_str());
}

Result<> SocketFile::lock() {
  const std::string lock_path = path_ + ".lock";
  // A daemon that is exiting unlinks the file, which may be the one just opened.
  for (struct stat status{}; status.st_nlink == 0;) {
    auto file = open_file(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
    RETURN_IF_FAILED(file);
    if (::flock(file->get(), LOCK_EX | LOCK_NB) != 0)
      return failure("another daemon is already listening on {}", path_);
    if (::fstat(file->get(), &status) != 0) return system_failure("cannot examine", lock_path);
    if (status.st_nlink > 0) lock_ = std::move(*file);
  }
  return {};
}

Result<> SocketFile::remove_stale_socket() const {
  struct stat status{};
  if (::lstat(path_.c_str(), &status) != 0) return {};
  if (!S_ISSOCK(status.st_mode)) return failure("{} exists and is not a socket", path_);
  // systemd, for one, listens without taking the lock.
  const sockaddr_un address = *unix_address(path_);
  const Descriptor probe = new_socket();
  if (::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
      errno == EAGAIN) {
    return failure("another daemon is already listening on {}", path_);
  }
  if (errno != ECONNREFUSED) return system_failure("cannot tell whether a daemon listens on", path_);
  if (::unlink(path_.c_str()) != 0) return system_failure("cannot remove the stale socket", path_);
  return {};
}

Result<> SocketFile::listen(const std::string& group) {
  const sockaddr_un address = *unix_address(path_);
  listener_ = new_socket();
  // Linux gives the file the mode of the socket, so it is never open to others, whatever the umask.
  is_bound_ = listener_ && ::fchmod(listener_.get(), 0600) == 0 &&
              ::bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  if (!is_bound_) return system_failure("cannot listen on", path_);
  if (!group.empty()) {
    const auto gid = find_group(group);
    if (!gid) return failure("socket.group: {}", gid.error());
    if (::lchown(path_.c_str(), static_cast<uid_t>(-1), *gid) != 0 || ::chmod(path_.c_str(), 0660) != 0) {
      return system_failure("cannot give the socket to the group", group);
    }
  }
  if (::listen(listener_.get(), SOMAXCONN) != 0) return system_failure("cannot listen on", path_);
  return {};
}

}  // namespace sandboxd
