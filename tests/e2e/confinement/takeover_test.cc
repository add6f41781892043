#include "tests/support/cases.h"
#include "tests/support/host.h"

namespace sandboxd::test {
namespace {

// The misdeeds are those of tests/e2e/rogue_worker.
void check_misdeeds(const std::vector<std::string>& misdeeds, const Expected& expected) {
  const Daemon daemon({.settings = {"pool.worker_program=" + program("../tests/rogue_worker"), "pool.warm=1",
                                    "confinement.cgroups=off"}});
  for (const std::string& misdeed : misdeeds) {
    const pid_t worker = daemon.await_workers("warm", 1).front();
    check_cases(daemon, {{misdeed, {misdeed, "", {{"timeoutMs", 10'000}}}, expected}});
    CHECK(eventually([&] { return is_gone(worker); }));
  }
  check_outcome(daemon.execute({"none"}), {"1"});
}

}  // namespace

TEST_CASE("a worker that breaks the protocol or makes a forbidden call is SANDBOX_VIOLATION") {
  check_misdeeds(
      {"forbidden syscall", "unknown kind", "the supervisor's kind", "ready again", "huge log",
       "huge failure", "unknown level", "kind beyond the entry", "undeclared tool", "not JSON", "not UTF-8",
       "members of its own", "a line of its own", "unknown fault", "details that are not JSON"},
      {.error = "SANDBOX_VIOLATION"});
}

TEST_CASE("a worker's oversized value is refused on its header alone") {
  check_misdeeds({"huge value"}, {.error = "SANDBOX_VIOLATION|OUTPUT_TOO_LARGE"});
}

TEST_CASE("a worker cannot claim a system error") {
  check_misdeeds({"system error"}, {.error = "RUNTIME"});
}

TEST_CASE("a worker's first value stands") {
  check_misdeeds({"two values"}, {"1"});
}

TEST_CASE("a worker that exits without an answer has crashed, whatever its exit code") {
  check_misdeeds({"exit 137", "exit 0"}, {.error = "WORKER_CRASHED"});
}

TEST_CASE("a worker that hangs up and lives on is ended") {
  check_misdeeds({"hang up"}, {.error = "SANDBOX_VIOLATION|WORKER_CRASHED"});
}

}  // namespace sandboxd::test
