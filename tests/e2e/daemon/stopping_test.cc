#include <algorithm>
#include <csignal>
#include <thread>

#include "base/os/files.h"
#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

std::vector<pid_t> children_of(const Daemon& daemon) {
  std::vector<pid_t> pids;
  const Json status = daemon.status();
  for (const char* kind : {"workers", "templates"}) {
    for (const Json& child : status[kind].elements()) {
      if (child["pid"].is_number()) pids.push_back(static_cast<pid_t>(child["pid"].integer()));
    }
  }
  return pids;
}

// The daemon's `sandboxd-ID` folders.
std::vector<std::string> cgroup_folders(const Daemon& daemon) {
  const CgroupLayout layout = cgroups_of(daemon.await_workers("warm", 1).front());
  return {parent_folder(layout.memory->folder), parent_folder(layout.pids->folder),
          parent_folder(layout.cpu->folder)};
}

// Returns the refusal that shows it.
Json begin_draining(Daemon& daemon, Client& client) {
  daemon.signal(SIGTERM);
  REQUIRE(daemon.eventually_logs("draining"));
  return client.execute({"() => 1"});
}

}  // namespace

TEST_CASE("SIGTERM lets accepted jobs finish, refuses new ones, and leaves nothing behind") {
  Daemon daemon({.settings = {"pool.warm=1", "pool.max_active=1"}});
  RunningJob held = hold_job(daemon, {"() => 'running'", "", no_hurry()});
  const int queued = held.client.start({"() => 'queued'"});
  daemon.await_status("queuedCount", 1);
  const std::vector<pid_t> children = children_of(daemon);
  const Client idle = daemon.connect();

  const Json refused = begin_draining(daemon, held.client);
  check_outcome(refused, {.error = "UNAVAILABLE", .message_has = "drain"});
  CHECK(refused["error"]["retryable"] == true);

  held.release();
  CHECK(held.outcome()["value"] == "running");
  CHECK(held.client.result(queued)["value"] == "queued");
  CHECK(daemon.wait().status == 0);
  CHECK_FALSE(exists(daemon.socket()));
  CHECK(std::ranges::all_of(children, is_gone));
}

TEST_CASE("SIGTERM as soon as the socket exists is a clean stop too") {
  const TempFolder folder;
  const std::string socket = folder / "sandboxd.sock";
  Process daemon({.words = {program("sandboxd"), "--socket", socket, "--state-dir", folder / "state"}});
  while (!exists(socket) && daemon.running()) std::this_thread::yield();
  daemon.signal(SIGTERM);
  CHECK(daemon.wait().status == 0);
  CHECK_FALSE(exists(socket));
}

TEST_CASE("jobs that outlast the grace period are UNAVAILABLE") {
  Daemon daemon({.settings = {"pool.max_active=1", "pool.drain_timeout=100ms"}});
  RunningJob running = start_spinning(daemon);
  const int queued = running.client.start(spinning_job());
  daemon.await_status("queuedCount", 1);
  daemon.signal(SIGTERM);
  check_outcome(running.outcome(), {.error = "UNAVAILABLE", .log_has = "started"});
  check_outcome(running.client.result(queued), {.error = "UNAVAILABLE"});
  CHECK(daemon.wait().status == 0);
  CHECK(is_gone(running.worker));
}

TEST_CASE("a drain delivers a large answer whole, and does not wait for ever on a client that never reads") {
  for (const bool reads : {true, false}) {
    Daemon daemon(
        {.settings = {"pool.warm=1", reads ? "pool.drain_timeout=1m" : "pool.drain_timeout=200ms"}});
    RunningJob held = hold_job(daemon, {"() => 'x'.repeat(4e6)", "", no_hurry()});
    held.release();
    daemon.await_status("activeCount", 0);
    daemon.signal(SIGTERM);
    REQUIRE(daemon.eventually_logs("draining"));
    if (reads) CHECK(held.outcome()["value"].string().size() == 4'000'000);
    CHECK(daemon.wait().status == 0);
  }
}

TEST_CASE("no child survives SIGKILL of the daemon, and the next start takes over its socket") {
  Daemon killed({.settings = {"pool.warm=2"}});
  const RunningJob running = start_spinning(killed);
  killed.await_workers("warm", 2);
  const std::vector<pid_t> children = children_of(killed);
  CHECK(children.size() == 4);
  killed.signal(SIGKILL);
  killed.wait();
  CHECK(eventually([&] { return std::ranges::all_of(children, has_ended); }));

  REQUIRE(exists(killed.socket()));
  check_serves(Daemon({.socket = killed.socket(), .state_dir = killed.state_dir()}));
}

TEST_CASE("a daemon removes its own cgroups and a dead daemon's, and never a living one's") {
  SKIP_UNLESS(host_offers_cgroups(), kNoCgroups);
  const DaemonOptions options{.settings = {"pool.warm=1"}};
  const Daemon living({.settings = {"pool.warm=0"}});
  Daemon killed(options);
  const std::vector<std::string> abandoned = cgroup_folders(killed);
  const std::vector<pid_t> children = children_of(killed);
  killed.signal(SIGKILL);
  killed.wait();
  REQUIRE(eventually([&] { return std::ranges::all_of(children, has_ended); }));

  Daemon next(options);
  const std::vector<std::string> own = cgroup_folders(next);
  // A daemon of another test may be the one that is removing them.
  CHECK(eventually([&] { return std::ranges::none_of(abandoned, exists); }));
  check_serves(living);
  CHECK(std::ranges::all_of(own, exists));
  next.signal(SIGTERM);
  CHECK(next.wait().status == 0);
  CHECK(std::ranges::none_of(own, exists));
}

}  // namespace sandboxd::test
