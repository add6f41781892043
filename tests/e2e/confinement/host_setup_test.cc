#include <sys/stat.h>

#include "tests/support/host.h"
#include "tests/support/sessions.h"

namespace sandboxd::test {

TEST_CASE("a root daemon that could not kill its workers refuses to start") {
  SKIP_UNLESS(is_root(), "only root's workers become another user");
  const Finished refused =
      Daemon::run_to_end({.launcher = {"setpriv", "--bounding-set=-kill", "--inh-caps=-kill"}});
  CHECK(refused.status == 1);
  CHECK_CONTAINS(refused.err, "CAP_KILL");
}

TEST_CASE("the supervisor cannot dump core unless the operator allows it, and still reaches its files") {
  for (const bool is_allowed : {false, true}) {
    DaemonOptions options{.user = is_root() ? std::optional(kOrdinaryUser) : std::nullopt};
    if (is_allowed) options.settings = {"confinement.core_dumps=true"};
    const Daemon daemon(options);
    // The kernel gives root the files of a process that cannot be dumped.
    struct stat owner{};
    REQUIRE(::stat(proc_path(daemon.pid(), "mem").c_str(), &owner) == 0);
    CHECK((owner.st_uid != 0) == is_allowed);
    OpenSession(daemon).check(
        {R"(const fs = require("fs"); fs.writeFileSync("a", "1"); fs.readFileSync("a", "utf8"))"},
        {R"("1")"});
  }
}

TEST_CASE("the supervisor and its workers have the Spectre mitigations that are configured") {
  const auto branches = [](pid_t pid) { return proc_field(pid, "status", "SpeculationIndirectBranch:"); };
  const auto stores = [](pid_t pid) { return proc_field(pid, "status", "Speculation_Store_Bypass:"); };
  SKIP_UNLESS(branches(::getpid()) == "conditional enabled" && stores(::getpid()) == "thread vulnerable",
              "this kernel does not leave both mitigations to each process");
  for (const std::string wanted : {"off", "", "all"}) {
    CAPTURE(wanted);
    DaemonOptions options{.settings = {"pool.warm=1"}};
    if (!wanted.empty()) options.settings.push_back("confinement.spectre_mitigations=" + wanted);
    const Daemon daemon(options);
    for (const pid_t pid : {daemon.pid(), daemon.await_workers("warm", 1).front()}) {
      CHECK(branches(pid).contains("force disabled") == (wanted != "off"));
      CHECK(stores(pid).contains("force mitigated") == (wanted == "all"));
    }
  }
}

}  // namespace sandboxd::test
