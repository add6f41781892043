#include "clients/sandboxctl/mcp/wrapping/server_process.h"

#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

namespace sandboxd::cli {

std::string ServerProcess::end() {
  constexpr int kPatienceMs = 500;
  const pid_t pid = std::exchange(child_.pid, -1);
  if (pid < 0) return "";
  close_input();
  const Descriptor exit(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  // To its whole group, since a server is often a launcher's child. Until it is reaped, no other group has
  // that id.
  for (const int signal : {SIGTERM, SIGKILL}) {
    pollfd ended{.fd = exit.get(), .events = POLLIN};
    ::poll(&ended, 1, kPatienceMs);
    ::kill(-pid, signal);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0));
  return WIFSIGNALED(status) ? text("it died of signal {}", WTERMSIG(status))
                             : text("it exited with status {}", WEXITSTATUS(status));
}

}  // namespace sandboxd::cli
