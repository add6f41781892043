#include "supervisor/process/children.h"

#include <unistd.h>

#include <csignal>

#include "tests/support/checks.h"
#include "tests/support/process.h"

namespace sandboxd::test {

TEST_CASE("a signal that the kernel refuses is reported") {
  SKIP_UNLESS(is_root(), "only root can become another user than its child");
  EventLoop loop;
  std::string reported;
  Children children(loop, [&](std::string_view problem) { reported += problem; });
  const Process child({.words = {"sleep", "600"}});
  REQUIRE(children.watch(child.pid(), {}));
  children.send_signal(child.pid(), SIGCONT);
  CHECK(reported.empty());

  REQUIRE(::setresuid(kOrdinaryUser.uid, kOrdinaryUser.uid, 0) == 0);
  children.send_signal(child.pid(), SIGKILL);
  REQUIRE(::setresuid(0, 0, 0) == 0);
  CHECK(reported == text("cannot send SIGKILL to the child {}: Operation not permitted", child.pid()));
}

}  // namespace sandboxd::test
