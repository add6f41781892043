#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {

TEST_CASE("a worker runs one job, and the pool is then warm again") {
  const Daemon daemon({.settings = {"pool.warm=1"}});
  const pid_t worker = daemon.await_workers("warm", 1).front();
  check_serves(daemon);
  CHECK(eventually([&] { return is_gone(worker); }));
  CHECK(daemon.await_workers("warm", 1).front() != worker);
}

TEST_CASE("a pool that keeps no worker warm starts one for each job") {
  const Daemon daemon({.settings = {"pool.warm=0"}});
  check_serves(daemon);
  check_serves(daemon);
  daemon.await_status("workers", Json::array({}));
}

TEST_CASE("jobs beyond max_active wait in order, and one beyond the queue's limit is QUEUE_FULL") {
  const Daemon daemon({.settings = {"pool.max_active=1", "pool.queue_limit=2"}});
  RunningJob blocker = start_job(daemon, sleeping_job());
  Client client = daemon.connect();
  const int first = client.start({"() => 1"});
  const int second = client.start({"() => 2"});
  const Json refused = client.execute({"() => 3"});
  check_outcome(refused, {.error = "QUEUE_FULL"});
  CHECK(refused["error"]["retryable"] == true);
  CHECK(daemon.status()["activeCount"] == 1);
  CHECK(daemon.status()["queuedCount"] == 2);

  blocker.client.close();
  CHECK(client.next()["id"] == first);
  CHECK(client.result(second)["value"] == 2);
}

TEST_CASE("with no queue, a job runs if a slot is free and is QUEUE_FULL if not") {
  const Daemon daemon({.settings = {"pool.max_active=1", "pool.queue_limit=0"}});
  const RunningJob blocker = start_job(daemon, sleeping_job());
  check_outcome(daemon.execute({"() => 1"}), {.error = "QUEUE_FULL"});
}

TEST_CASE("a job that waits too long is QUEUE_TIMEOUT") {
  const Daemon daemon({.settings = {"pool.warm=1", "pool.max_active=1", "pool.queue_timeout=200ms"}});
  daemon.await_status("warmCount", 1);
  const RunningJob blocker = start_job(daemon, sleeping_job());
  const Json outcome = daemon.execute({"() => 1"});
  check_outcome(outcome, {.error = "QUEUE_TIMEOUT"});
  CHECK(outcome["error"]["retryable"] == true);
  CHECK(outcome["stats"]["queueMs"].number() >= 200);
  CHECK(daemon.status()["queuedCount"] == 0);
}

TEST_CASE("time in the queue does not count against a job's timeout") {
  const Daemon daemon({.settings = {"pool.max_active=1"}});
  Client client = daemon.connect();
  client.start({sleeping_job().code, "", {{"timeoutMs", 1000}}});
  const Json outcome = client.execute({"() => 1", "", {{"timeoutMs", 800}}});
  check_outcome(outcome, {"1"});
  CHECK(outcome["stats"]["queueMs"].number() > 800);
}

TEST_CASE("jobs that only wait do not keep others from running, and jobs that compute do") {
  const Daemon daemon({.settings = {"pool.max_busy=1", "pool.max_active=20", "pool.memory_budget=4GB"}});
  Client sleepers = daemon.connect();
  for (int job = 0; job < 12; ++job) sleepers.start(sleeping_job());
  daemon.await_status("activeCount", 12);
  check_serves(daemon);

  RunningJob busy = start_spinning(daemon);
  Client client = daemon.connect();
  const int id = client.start({"() => 1"});
  CHECK(client.status()["queuedCount"] == 1);
  busy.client.close();
  CHECK(client.result(id)["value"] == 1);
}

TEST_CASE("a job waits until the memory budget has room for its limit") {
  const Daemon daemon({.settings = {"pool.memory_budget=512MB", "pool.max_active=8"}});
  const Json large{{"memoryMb", 300}, {"timeoutMs", 300'000}};
  RunningJob blocker = start_job(daemon, {spinning_job().code, "", large});
  Client client = daemon.connect();
  const int id = client.start({"() => 1", "", large});
  CHECK(client.status()["queuedCount"] == 1);
  blocker.client.close();
  CHECK(client.result(id)["value"] == 1);
}

}  // namespace sandboxd::test
