#include "policy/confinement/privileges.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

namespace sandboxd {
namespace {

// Needs CAP_SETPCAP. Without it the set stays, and no_new_privs keeps it out of reach.
void empty_bounding_set() {
  for (int capability = 0; ::prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0;) ++capability;
}

bool runs_as_root() {
  return ::getuid() == 0 || ::geteuid() == 0;
}

}  // namespace

Result<> leave_root(Account account) {
  if (!runs_as_root()) return {};
  if (account.uid == 0) return failure("workers may not be root: set confinement.user to another user");
  empty_bounding_set();
  if (::setgroups(0, nullptr) != 0 || ::setresgid(account.gid, account.gid, account.gid) != 0 ||
      ::setresuid(account.uid, account.uid, account.uid) != 0) {
    return system_failure("cannot become the user", std::to_string(account.uid));
  }
  return {};
}

Result<> check_can_kill_workers() {
  if (!runs_as_root()) return {};
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> held{};
  if (::syscall(SYS_capget, &header, held.data()) != 0) return system_failure("cannot read capabilities");
  if ((held[CAP_TO_INDEX(CAP_KILL)].effective & CAP_TO_MASK(CAP_KILL)) != 0) return {};
  return failure(
      "the daemon is root without CAP_KILL, so it could not end a job: grant it CAP_KILL, or run it as "
      "another "
      "user");
}

Result<> drop_capabilities() {
  empty_bounding_set();
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (::syscall(SYS_capset, &header, none.data()) != 0) return system_failure("cannot drop capabilities");
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return system_failure("cannot set no_new_privs");
  return {};
}

Result<> hide_memory() {
  if (::prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0) return system_failure("cannot clear the dumpable flag");
  return {};
}

void clear_environment() {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    std::memset(*entry, 0, std::strlen(*entry));
  ::clearenv();
}

Result<> die_with(pid_t parent) {
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) != 0)
    return system_failure("cannot set the parent-death signal");
  if (::getppid() != parent) return failure("the supervisor has ended");
  return {};
}

}  // namespace sandboxd
