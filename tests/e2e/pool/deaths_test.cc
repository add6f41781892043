#include <csignal>
#include <thread>

#include "base/os/files.h"
#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

// Well within its own limit.
Job hungry_job() {
  return {"() => new Uint8Array(200 << 20).fill(1).length", "", {{"memoryMb", 256}, {"timeoutMs", 300'000}}};
}

void check_death(const Json& outcome, const std::string& code, int signal, bool retryable) {
  CAPTURE(outcome);
  check_outcome(outcome, {.error = code});
  CHECK(outcome["error"]["exitCode"] == 128 + signal);
  CHECK(outcome["error"]["retryable"] == retryable);
}

void cap_memory(const CgroupPlace& place, const std::string& folder) {
  must(write_control_file(memory_cap_file(place.version, folder), "48M"));
}

}  // namespace

TEST_CASE("a worker that dies in mid-job is WORKER_CRASHED, is replaced, and harms no neighbour") {
  const Daemon daemon({.settings = {"pool.warm=1", "pool.max_active=4"}});
  RunningJob neighbour = hold_job(daemon, {"() => 'unharmed'", "", no_hurry()});
  for (const int signal : {SIGKILL, SIGTERM, SIGSEGV, SIGABRT, SIGBUS}) {
    RunningJob victim = start_spinning(daemon);
    REQUIRE(::kill(victim.worker, signal) == 0);
    const Json outcome = victim.outcome();
    // Only a cgroup can show that a SIGKILL was not the OOM killer's.
    check_death(outcome, "WORKER_CRASHED", signal,
                signal == SIGTERM || (signal == SIGKILL && host_offers_cgroups()));
    CHECK_FALSE(outcome["error"]["signal"].missing());
    CHECK(log_text(outcome) == "started\n");
    CHECK(eventually([&] { return is_gone(victim.worker); }));
  }
  neighbour.release();
  CHECK(neighbour.outcome()["value"] == "unharmed");
  check_serves(daemon);
}

TEST_CASE("a kernel OOM kill at the worker's own cap is WORKER_OOM_KILLED and not retryable") {
  SKIP_UNLESS(host_offers_cgroups(), kNoCgroups);
  const Daemon daemon({.settings = {"pool.warm=1", "pool.max_active=4"}});
  RunningJob neighbour = hold_job(daemon, {"() => 'unharmed'", "", no_hurry()});
  RunningJob victim = hold_job(daemon, hungry_job());
  const CgroupPlace place = cgroups_of(victim.worker).memory.value();
  REQUIRE(place.folder.contains("/sandboxd-"));
  // The daemon sets the cap itself as a wait ends.
  daemon.await_status("waitingCount", 0);
  cap_memory(place, place.folder);
  victim.release();
  check_death(victim.outcome(), "WORKER_OOM_KILLED", SIGKILL, false);

  // The cgroup is used again, and its count of one kill must not be held against a later worker.
  CHECK(eventually([&] {
    RunningJob later = start_spinning(daemon);
    const bool reused = cgroups_of(later.worker).memory->folder == place.folder;
    REQUIRE(::kill(later.worker, SIGKILL) == 0);
    check_death(later.outcome(), "WORKER_CRASHED", SIGKILL, true);
    return reused;
  }));
  check_outcome(daemon.execute(hungry_job()), {"209715200"});
  neighbour.release();
  CHECK(neighbour.outcome()["value"] == "unharmed");
}

TEST_CASE("a kernel OOM kill at a cap above the worker is WORKER_OOM_KILLED and retryable") {
  SKIP_UNLESS(host_offers_cgroups(), kNoCgroups);
  const Daemon daemon({.settings = {"pool.warm=1"}});
  RunningJob victim = hold_job(daemon, hungry_job());
  const CgroupPlace place = cgroups_of(victim.worker).memory.value();
  REQUIRE(parent_folder(place.folder).contains("/sandboxd-"));
  cap_memory(place, parent_folder(place.folder));
  victim.release();
  check_death(victim.outcome(), "WORKER_OOM_KILLED", SIGKILL, true);
  check_serves(daemon);
}

TEST_CASE("a signal that arrives while a worker's memory is being capped fails no job") {
  SKIP_UNLESS(host_offers_cgroups(), kNoCgroups);
  const Daemon daemon;
  const std::jthread storm([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      ::kill(daemon.pid(), SIGCHLD);
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  });
  Client client = daemon.connect();
  // A cap is written only when it differs from the last.
  for (int job = 0; job < 500; ++job) {
    const Json outcome =
        client.execute({"() => 1", "", {{"memoryMb", 16 + job % 97}, {"timeoutMs", 60'000}}});
    CAPTURE(outcome);
    REQUIRE(outcome["value"] == 1);
  }
}

TEST_CASE("warm workers that die idle cost no job") {
  const Daemon daemon({.settings = {"pool.warm=4"}});
  Client client = daemon.connect();
  for (int round = 0; round < 20; ++round) {
    // The job follows at once, so it often comes before the daemon has seen them die.
    for (const pid_t worker : daemon.await_workers("warm", 4)) REQUIRE(::kill(worker, SIGKILL) == 0);
    check_outcome(client.execute({"() => 1"}), {"1"});
  }
}

}  // namespace sandboxd::test
