// What plain JavaScript can do is never the system's fault, and a script within its limits is never at fault.

#include "tests/support/sessions.h"

namespace sandboxd::test {
namespace {

Json unhurried_with(int memory_mb) {
  return {{"timeoutMs", 120'000}, {"memoryMb", memory_mb}, {"maxResultBytes", 64 << 20}};
}

}  // namespace

TEST_CASE("any stack trace limit works") {
  const Daemon daemon;
  for (const std::string limit : {"Infinity", "4e8", "2 ** 31", "0", "-1", "undefined"}) {
    CAPTURE(limit);
    check_outcome(daemon.execute({"Error.stackTraceLimit = " + limit + ";\nnull.x"}),
                  {.error = "RUNTIME", .name = "TypeError", .line = 2});
  }
}

TEST_CASE("a script that makes V8 stop is at fault, and its session goes on with a new worker") {
  const Daemon daemon;
  OpenSession session(daemon, {{"limits", unhurried_with(256)}});
  for (const char* code : {"'a'.repeat(1.4e8).split('').length", "'a'.repeat(1.4e8).match(/a/g).length"}) {
    const Json outcome = session.run({code});
    check_outcome(outcome, {.error = "RUNTIME", .message_has = "made V8 stop"});
    CHECK(outcome["stateReset"] == true);
  }
  check_outcome(session.run({"1"}), {"1"});
}

TEST_CASE("writing long strings as JSON takes no more memory than they need") {
  const Daemon daemon;
  const std::string data = '"' + std::string(25 << 20, 'a') + '"';
  CHECK(daemon.execute({"d => d", data, unhurried_with(128)})["value"].string().size() == 25 << 20);
  check_outcome(
      daemon.execute({"JSON.stringify(Array(30).fill('a'.repeat(1e6))).length", "", unhurried_with(128)}),
      {"30000091"});
}

TEST_CASE("code that has run and is no longer reachable takes no memory") {
  const Daemon daemon({.settings = {"log.level=warning"}});
  OpenSession session(daemon, {{"limits", unhurried_with(16)}});
  // The first is mostly compiled functions, and the second mostly text.
  for (const auto& [filler, jobs] :
       {std::pair("[" + repeated("_=>0,", 380) + "]", 1000), {std::string(100'000, ' '), 300}}) {
    for (int job = 0; job < jobs; ++job)
      REQUIRE(session.run({text("() => {{ {}; return {} }}", filler, job)})["value"] == job);
  }
}

TEST_CASE("no toJSON on a prototype shapes a tool call") {
  const Daemon daemon;
  for (const std::string change :
       {"Array.prototype.toJSON = () => undefined", "Object.prototype.toJSON = () => 7",
        "Array.prototype.toJSON = Array.prototype.join"}) {
    check_cases(daemon, {{change,
                          {change + R"(; (await tools.echo(1, "a")).join())", "", {}, R"("tools": ["echo"])"},
                          {R"("1,a")"}}});
  }
}

TEST_CASE("no change to a prototype shapes a file call") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({R"(const fs = require("fs"); fs.writeFileSync("a", "1");
                    Object.assign(Object.prototype, { number: -1, dest: "b" });
                    fs.writeFileSync("a", "2"); fs.readFileSync("a", "utf8"))"},
                {R"("2")"});
  session.check({R"(const huge = new Uint8Array(65 << 20);
                    Object.defineProperty(Uint8Array.prototype, "length", { value: 1 });
                    fs.writeFileSync("a", huge))"},
                {.error = "RUNTIME", .name = "RangeError"});
}

TEST_CASE("what V8 was to do for one job of a session does not call back in the next") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({R"(const cells = new Int32Array(new SharedArrayBuffer(12)), calls = [];
                    const note = (name) => () => calls.push(name);
                    Atomics.waitAsync(cells, 0, 0, 20).value.then(note("timed out"));
                    Atomics.waitAsync(cells, 1, 0).value.then(note("notified later"));
                    Atomics.waitAsync(cells, 2, 0).value.then(note("notified at the end"));
                    WebAssembly.compile(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)).then(note("compiled"));
                    Atomics.notify(cells, 2))"},
                {"1"});
  session.check({R"(calls.length = 0;
                    const woken = Atomics.notify(cells, 1);
                    [woken, await Atomics.waitAsync(cells, 0, 0, 40).value, calls])"},
                {R"([0, "timed-out", []])"});
}

TEST_CASE("a thrown object that is circular is shown, with its line") {
  check_outcome(Daemon().execute({"const call = {}; call.reply = { call };\nthrow { why: 'closed', call };"}),
                {.error = "RUNTIME", .line = 2, .message_has = "closed"});
}

TEST_CASE("a log entry that comes in many slices is whole, in the outcome and in its event") {
  const Daemon daemon;
  Client client = daemon.connect();
  const Json outcome = client.execute({R"(reportStatus("€\n".repeat(3e4), "😀\x01".repeat(1e5)); 1)",
                                       "",
                                       {{"maxLogBytes", 1 << 20}},
                                       R"("stream": true)"});
  for (const Json& entry : {outcome["logs"].elements().at(0), client.incoming("event")["params"]}) {
    const bool is_whole = entry["kind"].string() == repeated("€\n", 30'000) &&
                          entry["message"].string() == repeated("😀\x01", 100'000);
    CHECK(is_whole);
  }
}

}  // namespace sandboxd::test
