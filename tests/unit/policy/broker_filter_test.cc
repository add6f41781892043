#include <fcntl.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "policy/confinement/privileges.h"
#include "policy/confinement/seccomp.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

std::string under_broker_filter(const std::function<long()>& call) {
  const auto filter = must(SeccompFilter::for_broker());
  const pid_t child = ::fork();
  if (child == 0) {
    if (!hide_memory() || ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !filter.load()) ::_exit(2);
    ::_exit(call() < 0 ? 1 : 0);
  }
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status)) return WTERMSIG(status) == SIGSYS ? "killed" : "crashed";
  return WEXITSTATUS(status) == 0 ? "done" : WEXITSTATUS(status) == 1 ? "refused" : "not confined";
}

}  // namespace

TEST_CASE("the broker can make internet sockets, and reach no file, Unix socket or process") {
  SKIP_UNLESS(std::getenv("SANDBOXD_SANITIZED_BIN") == nullptr, "a sanitizer makes syscalls of its own");
  CHECK(under_broker_filter([] { return ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, IPPROTO_TCP); }) ==
        "done");
  CHECK(under_broker_filter([] { return ::open("/dev/null", O_RDONLY); }) == "refused");
  CHECK(under_broker_filter([] { return ::socket(AF_UNIX, SOCK_STREAM, 0); }) == "killed");
  CHECK(under_broker_filter([] { return ::socket(AF_INET, SOCK_RAW, IPPROTO_TCP); }) == "killed");
  CHECK(under_broker_filter([] { return ::listen(-1, 1); }) == "killed");
  CHECK(under_broker_filter([] { return ::kill(::getpid(), 0); }) == "killed");
  CHECK(under_broker_filter([] { return ::fcntl(-1, F_SETOWN, 0); }) == "killed");
  CHECK(under_broker_filter([] { return ::fork(); }) == "killed");
  CHECK(under_broker_filter([] {
          return ::mmap(nullptr, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED ? -1 : 0;
        }) == "killed");
}

}  // namespace sandboxd::test
