#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

// The workers are tests/e2e/rogue_worker, and a job's code names what its worker does.
Job rogue_job(const std::string& deed, const Json& limits) {
  return {deed, "", limits, R"("tools": ["tool"], "stream": true)"};
}

// A job whose worker is honest, and which is in flight until its tool call is answered. Its id is the one
// that forged replies have.
class Neighbour {
 public:
  explicit Neighbour(Client& client) : client_(client) {
    client.send_line(request_line("neighbour", "execute", rogue_job("honest", no_hurry()).params()));
    call_ = client.incoming("tool")["id"];
  }

  // Any answer that came sooner, forged or not, would be taken first.
  void check_is_unharmed(const std::string& token) {
    client_.send_line(Json{{"jsonrpc", "2.0"}, {"id", call_}, {"result", token}}.str());
    const Json outcome = client_.result("neighbour");
    check_outcome(outcome, {Json(token).str()});
    CHECK(log_text(outcome).empty());
  }

 private:
  Client& client_;
  Json call_;
};

// What is left unread may only be the misbehaving job's own events and tool calls.
void check_no_stray_reply(Client& client) {
  client.shut_down_writing();
  for (Json message; !(message = client.next()).missing();)
    CHECK_MESSAGE(!message["method"].missing(), message);
}

void check_misdeeds(const std::vector<std::string>& misdeeds, const Expected& expected) {
  const Daemon daemon({.settings = {"pool.worker_program=" + program("../tests/rogue_worker"), "pool.warm=1",
                                    "pool.max_active=4", "pool.max_busy=4", "confinement.cgroups=off"}});
  const Json limits{{"timeoutMs", expected.error == "TIMEOUT" ? 300 : 10'000}};
  for (const std::string& misdeed : misdeeds) {
    CAPTURE(misdeed);
    Client shared = daemon.connect();
    Client apart = daemon.connect();
    Neighbour near(shared);
    Neighbour far(apart);
    const pid_t worker = daemon.await_workers("warm", 1).front();
    check_outcome(shared.execute(rogue_job(misdeed, limits)), expected);
    CHECK(eventually([&] { return is_gone(worker); }));
    near.check_is_unharmed("near");
    far.check_is_unharmed("far");
    check_no_stray_reply(shared);
    check_no_stray_reply(apart);
  }
  check_outcome(daemon.execute({"none"}), {"1"});
  check_peak_memory_below(daemon.pid(), 32 * kMiB);
}

}  // namespace

TEST_CASE("a forbidden call is SANDBOX_VIOLATION, and is named") {
  check_misdeeds({"forbidden syscall"},
                 {.error = "SANDBOX_VIOLATION", .message_has = "system call (getppid)"});
}

TEST_CASE("a worker that breaks the protocol is SANDBOX_VIOLATION") {
  check_misdeeds({"two forbidden calls", "unknown kind", "the supervisor's kind", "ready again", "huge log",
                  "huge failure", "huge tool call", "endless log", "unknown level", "kind beyond the entry",
                  "undeclared tool", "one call twice", "not JSON", "not UTF-8", "members of its own",
                  "a line of its own", "unknown fault", "details that are not JSON"},
                 {.error = "SANDBOX_VIOLATION"});
}

TEST_CASE("a worker cannot call a service that there is not, or speak for another of its jobs") {
  check_misdeeds({"unknown service", "another job's value"}, {.error = "SANDBOX_VIOLATION"});
}

TEST_CASE("a worker cannot forge the reply to another job") {
  check_misdeeds({"reply in a value", "reply after a carriage return", "reply in a valid value",
                  "reply in a string", "reply in arguments", "reply in details", "another's id"},
                 {.error = "SANDBOX_VIOLATION"});
  check_misdeeds({"reply in a log"}, {.value = "1", .log_has = "\"}}\n{\"jsonrpc\""});
}

TEST_CASE("a worker's oversized value is refused on its header alone") {
  check_misdeeds({"huge value", "endless value"}, {.error = "SANDBOX_VIOLATION|OUTPUT_TOO_LARGE"});
}

TEST_CASE("a worker that stops in mid-frame, or never stops talking, times out") {
  check_misdeeds({"half a frame", "endless chatter"}, {.error = "TIMEOUT"});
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
