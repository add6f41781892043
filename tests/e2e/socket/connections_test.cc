#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

#include "base/units.h"
#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

// Sends `line` again and again without reading, until the daemon takes no more or `most` bytes have gone.
std::size_t send_until_stalled(const Client& client, const std::string& line, std::size_t most) {
  constexpr int kStalledMs = 300;
  const std::string lines = repeated(line, 100);
  std::size_t sent = 0;
  for (pollfd watched{client.descriptor(), POLLOUT}; sent < most && ::poll(&watched, 1, kStalledMs) == 1;) {
    const std::string_view rest = std::string_view(lines).substr(sent % lines.size());
    const ssize_t count = ::send(watched.fd, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    REQUIRE(count > 0);
    sent += count;
  }
  return sent;
}

}  // namespace

TEST_CASE("many jobs on many connections each get their own answer") {
  const Daemon daemon;
  std::vector<Client> clients;
  for (int number = 0; number < 4; ++number) {
    Client& client = clients.emplace_back(daemon.connect());
    for (int job = 1; job <= 50; ++job)
      client.start({"(data) => data", text("[{}, {}]", number, job), no_hurry()});
  }
  for (int number = 0; number < 4; ++number) {
    for (int job = 50; job >= 1; --job)
      CHECK(clients[number].result(job)["value"] == Json::array({number, job}));
  }
}

TEST_CASE("a later job is answered while an earlier one runs") {
  const Daemon daemon;
  RunningJob slow = start_job(daemon, spinning_job());
  const int quick = slow.client.start({"() => 1"});
  CHECK(slow.client.next()["id"] == quick);
}

TEST_CASE("cancel ends a running or queued job as ABORTED, and only on its own connection") {
  const Daemon daemon({.settings = {"pool.max_active=1"}});
  RunningJob running = start_spinning(daemon);
  Client& client = running.client;
  const int queued = client.start({"() => 1"});
  const auto cancel = [](Client& from, int id) { return from.call("cancel", {{"job", id}})["cancelled"]; };

  Client stranger = daemon.connect();
  CHECK(cancel(stranger, queued) == false);
  CHECK(cancel(client, queued) == true);
  check_outcome(client.result(queued), {.error = "ABORTED"});

  CHECK(cancel(client, running.id) == true);
  check_outcome(running.outcome(), {.error = "ABORTED", .log_has = "started"});
  CHECK(eventually([&] { return is_gone(running.worker); }));
  CHECK(cancel(client, running.id) == false);
  check_serves(daemon);
}

TEST_CASE("a job that is cancelled as it ends gets exactly one outcome") {
  const Daemon daemon;
  Client client = daemon.connect();
  for (int round = 0; round < 100; ++round) {
    const int id = client.start({"() => 1", "", no_hurry()});
    const bool cancelled = client.call("cancel", {{"job", id}})["cancelled"] == true;
    check_outcome(client.result(id), cancelled ? Expected{.error = "ABORTED"} : Expected{"1"});
  }
  client.shut_down_writing();
  CHECK(client.next().missing());
}

TEST_CASE("a client that only stops writing gets its answers, even to a line without an end") {
  const Daemon daemon({.settings = {"pool.warm=1"}});
  RunningJob held = hold_job(daemon, {"() => 1", "", no_hurry()});
  held.client.send(request_line("last", "execute", Job{"() => 2"}.params()));
  held.client.shut_down_writing();
  CHECK(held.client.result("last")["value"] == 2);
  held.release();
  CHECK(held.outcome()["value"] == 1);
  CHECK(held.client.next().missing());
}

TEST_CASE("a client that closes has its running and queued jobs aborted") {
  const Daemon daemon({.settings = {"pool.max_active=1"}});
  for (const bool stops_writing_first : {false, true}) {
    CAPTURE(stops_writing_first);
    RunningJob running = start_job(daemon, sleeping_job());
    running.client.start(sleeping_job());
    if (stops_writing_first) running.client.shut_down_writing();
    daemon.await_status("queuedCount", 1);
    running.client.close();
    CHECK(eventually([&] { return is_gone(running.worker); }));
    check_serves(daemon);
    CHECK(daemon.status()["queuedCount"] == 0);
  }
}

TEST_CASE("a client that does not read is no longer read from, slows nobody, and loses nothing") {
  const Daemon daemon;
  Client deaf = daemon.connect();
  const std::string line = request_line(1, "status") + '\n';
  const std::size_t sent = send_until_stalled(deaf, line, 8 * kMiB);
  REQUIRE(sent < 8 * kMiB);
  check_serves(daemon);
  check_peak_memory_below(daemon.pid(), 64 * kMiB);

  deaf.shut_down_writing();
  std::size_t answers = 0;
  while (const auto answer = deaf.next_line()) answers += answer->contains("warmCount") ? 1 : 0;
  // The last request may lack only its line end.
  CHECK(answers == (sent + 1) / line.size());
}

TEST_CASE("large results for a client that does not read hold bounded memory") {
  constexpr int kJobs = 200;
  const Daemon daemon({.settings = {"pool.max_active=4"}});
  Client deaf = daemon.connect();
  std::string requests;
  for (int id = 1; id <= kJobs; ++id)
    requests += request_line(id, "execute", Job{"() => 'x'.repeat(1e6)", "", no_hurry()}.params()) + '\n';
  deaf.send(requests);
  check_serves(daemon);
  daemon.await_status("activeCount", 0);
  check_peak_memory_below(daemon.pid(), 100 * kMiB);

  for (int job = 0; job < kJobs; ++job) CHECK(deaf.next_line().value().size() > 1'000'000);
}

}  // namespace sandboxd::test
