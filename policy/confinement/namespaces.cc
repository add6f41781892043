#include "policy/confinement/namespaces.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>

#include "base/os/files.h"

namespace sandboxd {
namespace {

Result<> enter_empty_root() {
  // Any folder will do to mount on, and the daemon cannot run without this one.
  constexpr const char* kMountPoint = "/proc";
  constexpr unsigned long kInert = MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC;
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
    return system_failure("cannot make mounts private");
  if (::mount("sandboxd", kMountPoint, "tmpfs", kInert, "mode=0555") != 0)
    return system_failure("cannot mount an empty root");
  // Pivoting onto "." stacks the old root on the new one, from where it is detached: see pivot_root(2).
  if (::chdir(kMountPoint) != 0 || ::syscall(SYS_pivot_root, ".", ".") != 0)
    return system_failure("cannot pivot to the empty root");
  if (::umount2(".", MNT_DETACH) != 0 || ::chdir("/") != 0)
    return system_failure("cannot detach the old root");
  return {};
}

}  // namespace

Result<> enter_namespaces() {
  // No id is mapped into the user namespace. Nothing here needs one, and without one a process can neither
  // own a file nor make a further user namespace.
  if (::unshare(CLONE_NEWUSER) != 0) return system_failure("cannot create a user namespace");
  if (::unshare(CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS) != 0) {
    return system_failure("cannot create namespaces inside the user namespace");
  }
  return enter_empty_root();
}

Result<> probe_namespaces() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("pipe");
  const Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) return system_failure("fork");
  if (child == 0) {
    const Result<> entered = enter_namespaces();
    if (!entered) std::ignore = write_all(writer.get(), entered.error());
    ::_exit(entered ? 0 : 1);
  }
  writer.reset();
  const std::string reason = read_all(reader.get(), "the probe", kMiB).value_or("");
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) == child && status == 0) return {};
  return std::unexpected(reason.empty() ? "the process that tried them was killed" : reason);
}

}  // namespace sandboxd
