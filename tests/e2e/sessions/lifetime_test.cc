#include <csignal>

#include "tests/support/host.h"
#include "tests/support/running_jobs.h"
#include "tests/support/sessions.h"

namespace sandboxd::test {
namespace {

void check_reset(const Json& outcome, const Expected& expected) {
  check_outcome(outcome, expected);
  CHECK(outcome["stateReset"] == true);
}

}  // namespace

TEST_CASE("a session's jobs run in order, and waiting for one's turn is not waiting in the queue") {
  const Daemon daemon({.settings = {"pool.queue_timeout=1s"}});
  OpenSession session(daemon);
  session.client.start(
      session.in({"const seen = []; await new Promise((wake) => setTimeout(wake, 1200)); seen.push(0)", "",
                  no_hurry()}));
  for (int turn = 1; turn < 5; ++turn) session.client.start(session.in({text("seen.push({})", turn)}));
  session.check({"seen"}, {.value = "[0, 1, 2, 3, 4]"});
}

TEST_CASE("between jobs a session's worker is stopped, and holds no slot") {
  const Daemon daemon({.settings = {"pool.max_active=1"}});
  OpenSession session(daemon);
  session.check({"const a = 1"}, {.value = "null"});
  const pid_t worker = daemon.await_workers("idle", 1).front();
  CHECK(eventually([&] { return proc_field(worker, "status", "State:").starts_with("T"); }));
  CHECK(daemon.status()["activeCount"] == 0);
  check_serves(daemon);
  session.check({"a"}, {.value = "1"});
  CHECK(session.client.call("session.close", {{"session", session.id}})["closed"] == true);
  CHECK(eventually([&] { return is_gone(worker); }));
  check_outcome(session.run({"a"}), {.error = "SESSION_NOT_FOUND"});
}

TEST_CASE("a job that loses the session's state says so, and so does the next one only") {
  const Daemon daemon;
  OpenSession session(daemon, {{"limits", {{"memoryMb", 32}}}});
  const std::vector<std::pair<Job, std::string>> losers{
      {{"for (;;);", "", {{"timeoutMs", 100}}}, "TIMEOUT"},
      {{"const all = []; for (;;) all.push({})", "", no_hurry()}, "MEMORY"}};
  for (const auto& [job, code] : losers) {
    session.check({"const a = 1"}, {.value = "null"});
    check_reset(session.run(job), {.error = code});
    check_reset(session.run({" "}), {.error = "INVALID_CODE"});
    check_reset(session.run({"typeof a"}), {.value = R"("undefined")"});
  }
  session.check({"1"}, {.value = "1"});
}

TEST_CASE("a session whose worker is killed goes on with a new one, and its crash is never retryable") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({"const a = 1"}, {.value = "null"});
  ::kill(daemon.await_workers("idle", 1).front(), SIGKILL);
  check_reset(session.run({"typeof a"}), {.value = R"("undefined")"});
  session.check({"1"}, {.value = "1"});

  Job spinning = spinning_job();
  spinning.more = R"("stream": true)";
  const int id = session.client.start(session.in(spinning));
  session.client.incoming("event");
  ::kill(daemon.await_workers("active", 1).front(), SIGTERM);
  const Json crashed = session.client.result(id);
  check_reset(crashed, {.error = "WORKER_CRASHED"});
  CHECK(crashed["error"]["retryable"] == false);
}

TEST_CASE(
    "memory counts across a session's jobs, CPU time for each, and neither limit can be changed under it") {
  const Daemon daemon;
  OpenSession session(daemon, {{"limits", {{"memoryMb", 64}, {"cpuMs", 1500}, {"timeoutMs", 60'000}}}});
  session.check({"const first = new Uint8Array(40e6)"}, {.value = "null"});
  session.check({"const second = new Uint8Array(40e6)"}, {.error = "MEMORY"});
  for (int turn = 0; turn < 4; ++turn)
    session.check({"for (const end = Date.now() + 500; Date.now() < end;);"}, {.value = "null"});
  const Job larger{"1", "", {{"memoryMb", 128}}};
  CHECK_CONTAINS(
      session.client.response(session.client.start(session.in(larger)))["error"]["message"].string(),
      "is fixed");
  check_reset(session.run({"for (;;);"}), {.error = "TIMEOUT", .message_has = "CPU time limit of 1500"});
}

TEST_CASE("closing a session aborts its jobs") {
  const Daemon daemon;
  OpenSession session(daemon);
  const int running = session.client.start(session.in(spinning_job()));
  const int queued = session.client.start(session.in({"1"}));
  daemon.await_status("activeCount", 1);
  CHECK(daemon.connect().call("session.close", {{"session", session.id}})["closed"] == true);
  for (const int id : {running, queued}) check_outcome(session.client.result(id), {.error = "ABORTED"});
  CHECK(daemon.status()["sessionCount"] == 0);
}

TEST_CASE("a session outlives its connection, a reload and a restart of the templates") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({"const a = 1"}, {.value = "null"});
  session.client = daemon.connect();
  for (const char* method : {"reload", "restart"}) CHECK(session.client.call(method)["ok"] == true);
  session.check({"a"}, {.value = "1"});
}

TEST_CASE("a session outlives its profile, for as long as its worker does") {
  const TempFolder folder;
  const Daemon daemon({.arguments = {"--config", folder.write("a.toml", "profiles.brief.warm = 0")}});
  OpenSession session(daemon, {{"profile", "brief"}});
  session.check({"const a = 1"}, {.value = "null"});
  folder.write("a.toml", "");
  REQUIRE(session.client.call("reload")["ok"] == true);
  session.client.start(session.in({"await new Promise((wake) => setTimeout(wake, 50))"}));
  session.check({"a"}, {.value = "1"});
  check_reset(session.run({"for (;;);", "", {{"timeoutMs", 50}}}), {.error = "TIMEOUT"});
  check_reset(session.run({"1"}), {.error = "NOT_FOUND"});
}

TEST_CASE("a session belongs to the tenant and the uid that opened it") {
  const Daemon daemon({.settings = {text("socket.group={}", is_root() ? kOrdinaryUser.gid : ::getgid())}});
  OpenSession session(daemon, {{"tenant", "a"}});
  CHECK(session.id.size() == 32);
  session.check({"1", "", {}, R"("tenant": "a")"}, {.value = "1"});
  check_outcome(session.run({"1", "", {}, R"("tenant": "b")"}), {.error = "SESSION_NOT_FOUND"});
  CHECK(session.client.call("session.close", {{"session", session.id}, {"tenant", ""}})["error"]["code"] ==
        "SESSION_NOT_FOUND");
  SKIP_UNLESS(is_root(), "only root can connect as another user");
  Client stranger = daemon.connect(kOrdinaryUser);
  check_outcome(stranger.execute(session.in({"1"})), {.error = "SESSION_NOT_FOUND"});
  for (const char* method : {"session.close", "session.kill"}) {
    CHECK(stranger.call(method, {{"session", session.id}})["error"]["code"] == "SESSION_NOT_FOUND");
  }
  CHECK(stranger.call("sessions")["sessions"].elements().empty());
  CHECK(session.client.call("sessions")["sessions"][0]["tenant"] == "a");
}

TEST_CASE("an idle session expires and is logged as a leak, and a busy one does not") {
  const Daemon daemon;
  OpenSession session(daemon, {{"idleTimeoutMs", 1000}});
  session.check({"await new Promise((wake) => setTimeout(wake, 1200)); 1", "", no_hurry()}, {.value = "1"});
  daemon.await_status("sessionCount", 0);
  CHECK(daemon.eventually_logs("leaked"));
  CHECK_FALSE(daemon.log().contains(session.id));
  check_outcome(session.run({"1"}), {.error = "SESSION_NOT_FOUND"});
}

TEST_CASE("sessions are capped in number, for a tenant, a uid and the daemon") {
  for (const char* key : {"sessions.max_open", "sessions.user_max_open", "sessions.tenant_max_open"}) {
    const Daemon daemon({.settings = {text("{}=1", key)}});
    OpenSession session(daemon);
    const Json refused = session.client.call("session.open");
    CHECK(refused["error"]["code"] == "TENANT_LIMIT");
    CHECK_CONTAINS(refused["error"]["message"].string(), key);
    session.client.call("session.close", {{"session", session.id}});
    CHECK(session.client.call("session.open")["ok"] == true);
  }
}

TEST_CASE(
    "a large idle session gives its worker up when a job needs the memory, and a small one never does") {
  const Daemon daemon({.settings = {"pool.memory_budget=200MB"}});
  OpenSession session(daemon);
  OpenSession small(daemon);
  small.check({"const kept = 1"}, {.value = "null"});
  session.check({"const large = new Uint8Array(60e6).fill(1)"}, {.value = "null"});
  session.check({"large.length"}, {.value = "60000000"});
  check_outcome(daemon.execute({"1", "", {{"memoryMb", 152}}}), {.value = "1"});
  check_reset(session.run({"typeof large"}), {.value = R"("undefined")"});
  small.check({"kept"}, {.value = "1"});
}

}  // namespace sandboxd::test
