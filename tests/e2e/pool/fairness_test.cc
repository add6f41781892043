#include "base/os/files.h"
#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

Job under(std::string_view tenant, Job job) {
  job.more = text(R"("tenant": "{}")", tenant);
  return job;
}

// Fills the pool's one slot and queues `queued` more. Gives the id of the job that runs.
int flood(const Daemon& daemon, Client& client, int queued) {
  const int running = client.start(under("flood", spinning_job()));
  daemon.await_status("activeCount", 1);
  for (int count = 0; count < queued; ++count) client.start(under("flood", spinning_job()));
  daemon.await_status("queuedCount", queued);
  return running;
}

void check_overtakes_flood(std::optional<Account> user, std::string_view tenant) {
  const Daemon daemon({.settings = {"pool.max_active=1",
                                    text("socket.group={}", user.value_or(Account{0, ::getgid()}).gid)}});
  Client flooder = daemon.connect();
  const int running = flood(daemon, flooder, 20);
  Client other = daemon.connect(user);
  const int trivial = other.start(under(tenant, {"() => 1"}));
  daemon.await_status("queuedCount", 21);
  flooder.call("cancel", {{"job", running}});
  // The flood's jobs never end, so this comes only if it had the one slot that was freed.
  check_outcome(other.result(trivial), {.value = "1"});
}

}  // namespace

TEST_CASE("behind one tenant's endless loops, another's job gets the first free slot") {
  check_overtakes_flood(std::nullopt, "quiet");
}

TEST_CASE("behind one user's endless loops, another's job gets the first free slot") {
  SKIP_UNLESS(is_root(), "only root can connect as another user");
  check_overtakes_flood(kOrdinaryUser, "flood");
}

TEST_CASE("a flood that has filled the queue loses its newest job to another tenant") {
  const Daemon daemon({.settings = {"pool.max_active=1", "pool.queue_limit=3"}});
  Client flooder = daemon.connect();
  const int running = flood(daemon, flooder, 3);
  Client other = daemon.connect();
  const int trivial = other.start(under("quiet", {"() => 1"}));
  check_outcome(flooder.result(running + 3), {.error = "QUEUE_FULL"});
  flooder.close();
  check_outcome(other.result(trivial), {.value = "1"});
}

TEST_CASE("a tenant at its caps gets TENANT_LIMIT, and others still run") {
  const Daemon daemon({.settings = {"tenants.flood.max_active=1", "fairness.tenant_max_queued=2"}});
  Client flooder = daemon.connect();
  flood(daemon, flooder, 2);
  const Json refused = flooder.execute(under("flood", {"() => 1"}));
  check_outcome(refused, {.error = "TENANT_LIMIT"});
  CHECK(refused["error"]["retryable"] == true);
  check_serves(daemon);
}

TEST_CASE("a new label does not lift a user's caps") {
  const Daemon daemon(
      {.settings = {text("users.{}.max_active=1", ::getuid()), "fairness.user_max_queued=2"}});
  Client flooder = daemon.connect();
  flood(daemon, flooder, 2);
  check_outcome(flooder.execute(under("another", {"() => 1"})),
                {.error = "TENANT_LIMIT", .message_has = "user"});
}

TEST_CASE("a job waits while its memory would pass the budget") {
  const Daemon daemon({.settings = {"pool.memory_budget=400MB", "pool.max_active=10"}});
  RunningJob first = start_job(daemon, spinning_job());
  const RunningJob second = start_job(daemon, spinning_job());
  Client client = daemon.connect();
  const int third = client.start({"() => 3"});
  daemon.await_status("queuedCount", 1);
  CHECK(daemon.status()["pool"]["memoryPromisedMb"] == 2 * (128 + 48));
  first.client.close();
  check_outcome(client.result(third), {.value = "3"});
  CHECK(client.response(client.start({"() => 1", "", {{"memoryMb", 353}}}))["error"]["code"] == -32602);
}

TEST_CASE("a large job that waits for its own tenant's memory holds nobody else back") {
  const Daemon daemon({.settings = {"pool.memory_budget=1GB"}});
  Job large = under("large", spinning_job());
  large.limits = {{"memoryMb", 512}, {"timeoutMs", 600'000}, {"cpuMs", 600'000}};
  Client first = daemon.connect();
  for (int count = 0; count < 2; ++count) first.start(large);
  daemon.await_status("queuedCount", 1);
  for (int count = 0; count < 5; ++count) check_serves(daemon);
}

TEST_CASE("a queued job keeps no more of its request than it is counted for") {
  const Daemon daemon({.settings = {"pool.max_active=1", "pool.queue_timeout=5m"}});
  const RunningJob blocker = start_job(daemon, sleeping_job());
  Client client = daemon.connect();
  const std::string padding(4 << 20, ' ');
  for (int id = 100; id < 140; ++id)
    client.send_line(request_line(id, "execute", R"({"code": "1"})") + padding);
  CHECK(client.status()["queuedCount"] == 40);
  check_peak_memory_below(daemon.pid(), 80 * kMiB);
}

TEST_CASE("many small requests with large answers are answered only as fast as they are read") {
  const Daemon daemon({.settings = {"pool.max_active=1", "socket.max_buffered=4MB"}});
  Client client = daemon.connect();
  for (int count = 0; count < 300; ++count) client.start(sleeping_job());
  daemon.await_status("queuedCount", 299);
  std::string lines;
  for (int id = 1000; id < 1300; ++id) lines += request_line(id, "jobs") + '\n';
  must(write_all(client.descriptor(), lines));
  // By now the daemon has seen them, and none of the answers has been read.
  for (int turn = 0; turn < 3; ++turn) CHECK(daemon.status()["queuedCount"] == 299);
  for (int count = 0; count < 300; ++count) REQUIRE(client.next_line().has_value());
}

TEST_CASE("queued code and data are capped in bytes") {
  const Daemon daemon({.settings = {"pool.max_active=1", "pool.queue_size=100KB"}});
  const RunningJob blocker = start_job(daemon, sleeping_job());
  Client client = daemon.connect();
  const Job large{"() => 1", '"' + repeated("x", 60'000) + '"'};
  client.start(large);
  check_outcome(client.execute(large), {.error = "QUEUE_FULL", .message_has = "pool.queue_size"});
}

TEST_CASE("one user cannot take every connection") {
  const Daemon daemon({.settings = {"fairness.user_max_connections=2"}});
  Client first = daemon.connect();
  Client second = daemon.connect();
  CHECK(eventually([&] { return second.status()["ok"] == true; }));
  CHECK_CONTAINS(daemon.connect().next()["error"]["message"].string(), "fairness.user_max_connections");
  CHECK(first.status()["ok"] == true);
}

}  // namespace sandboxd::test
