#include <algorithm>

#include "tests/e2e/guest/scripts.h"

namespace sandboxd::test {
namespace {

constexpr auto kTools = R"("tools": ["echo", "fail", "missing", "dataProxy"])";

void reply(Client& client, const Json& call, const Json& result) {
  client.send_line(Json{{"jsonrpc", "2.0"}, {"id", call["id"]}, {"result", result}}.str());
}

}  // namespace

TEST_CASE("a script calls tools, and catches their errors") {
  check_values(
      {
          {"await Promise.all([tools.echo(1), tools.echo('a', 2)])", R"([[1],["a",2]])"},
          {"(await tools.echo(2n ** 70n, Uint8Array.of(1), { $bytes: 1 }, undefined)).map((v) => "
           "v?.constructor.name)",
           R"(["BigInt","Uint8Array","Object",null])"},
          {"try { await tools.fail() } catch (e) { return [e instanceof Error, e.message, e.code] }",
           R"([true,"failed",1])"},
          {"await dataProxy.request('ping')", R"("pong")"},
          {"const a = []; a.push(a); tools.echo(a).catch((e) => e.message.includes('arguments[0][0]'))",
           "true"},
          {"await tools.echo(Array(300).fill(0)); ['toJSON' in new Set(), JSON.stringify(new Set([1]))]",
           R"([false,"{}"])"},
      },
      kTools);
  check_failures({{"1;\nawait tools.fail()", "RUNTIME", "failed", 2},
                  {"await tools.missing()", "TOOL_UNAVAILABLE", "missing"}},
                 kTools);
}

TEST_CASE("a script with no value makes all of its calls") {
  check_values({{"async function main() { await tools.echo(1); console.log(await tools.echo('last')) }\n"
                 "main(); console.log('started')",
                 "null", "[ 'last' ]"},
                {"let sum = 0;\n"
                 "data.forEach(async (n) => console.log('sum', sum = (await tools.echo(n))[0] + sum))",
                 "null", "sum 3"}},
               kTools);
}

TEST_CASE("a value that drops an answer which has already come is a warning too") {
  check_values({{"tools.echo(1).then(console.log); for (const end = Date.now() + 100; Date.now() < end;); 5",
                 "5", "dropped 1 pending call."}},
               kTools);
}

TEST_CASE("dots in a tool's name nest, and any name works") {
  Daemon daemon;
  Client client = daemon.connect();
  client.on_tool([](const Json& params) { return Json{{"result", params["name"]}}; });
  const Json outcome =
      client.execute({"await Promise.all([tools.a.b(), tools.a(), tools.a.name.x(), tools['a.b'](), "
                      "tools['c-d'](), tools.__proto__.e()])",
                      "",
                      {},
                      R"("tools": ["a.b", "a", "a.name.x", "c-d", "__proto__.e"])"});
  check_outcome(outcome, {.value = R"(["a.b","a","a.name.x","a.b","c-d","__proto__.e"])"});
}

TEST_CASE("calls are open together, and are answered in any order") {
  Daemon daemon;
  Client client = daemon.connect();
  const int job = client.start(
      {"await Promise.all([tools.echo(1), tools.echo(2).catch((e) => [e.code, e.data])])", "", {}, kTools});
  const Json first = client.incoming("tool");
  const Json second = client.incoming("tool");
  CHECK(first["params"] == Json{{"job", job}, {"name", "echo"}, {"args", "[1]"_json}});
  client.send_line(Json{
      {"jsonrpc", "2.0"}, {"id", second["id"]}, {"error", R"({"code":7,"message":"no","data":{"a":1}})"_json}}
                       .str());
  reply(client, first, "one");
  const Json outcome = client.result(job);
  check_outcome(outcome, {.value = R"(["one",[7,{"a":1}]])"});
  CHECK(outcome["stats"]["toolCalls"] == 2);
}

TEST_CASE("a call past a limit rejects, and the hint names the limit") {
  check_failures(
      {{"for (;;) await dataProxy.request('ping')", "RUNTIME", "3 tool calls", 1, 0, "maxToolCalls"},
       {"await tools.echo('é'.repeat(3e6))", "RUNTIME", "larger", 1, 0, "max_tool_arguments"},
       {"let a = []; for (let i = 0; i < 1001; i++) a = [a]; await tools.echo(a)", "RUNTIME", "1000 levels"}},
      std::string(kTools) + R"(, "limits": {"maxToolCalls": 3})");
  check_values({{"(await Promise.allSettled([1, 2, 3].map((n) => tools.echo(n)))).map((r) => r.status[0])",
                 R"(["f","f","r"])"},
                {"await tools.echo({ toJSON: () => void (tools.echo(), tools.echo()) }).catch((e) => e.name)",
                 R"("RangeError")"}},
               std::string(kTools) + R"(, "limits": {"maxToolCalls": 2})");
}

TEST_CASE("a job with no value that waits for a tool ends well at its limit") {
  Daemon daemon;
  Client client = daemon.connect();
  const std::string params = std::string(kTools) + R"(, "limits": {"timeoutMs": 200})";
  check_outcome(client.execute({"void tools.echo()", "", {}, params}),
                {.value = "null", .log_has = "time limit, and dropped 1 pending call"});
}

TEST_CASE("a call that is open when the job ends is cancelled, and its late reply is ignored") {
  Daemon daemon;
  Client client = daemon.connect();
  check_outcome(client.execute({"tools.echo(); 1", "", {}, kTools}),
                {.value = "1", .log_has = "before the tool \"echo\" answered"});
  const Json call = client.incoming("tool");
  CHECK(client.incoming("tool.cancel")["params"]["id"] == call["id"]);
  reply(client, call, 1);
  const int next = client.start({"2"});
  CHECK(client.next()["id"] == next);
}

TEST_CASE("waiting on a tool draws on toolWaitMs where it is set, and else on the timeout") {
  Daemon daemon;
  const Json waited =
      daemon.execute({"await tools.echo()", "", {{"timeoutMs", 1000}, {"toolWaitMs", 1200}}, kTools});
  check_outcome(waited, {.error = "TIMEOUT", .message_has = "waiting on tools"});
  CHECK(waited["stats"]["toolWaitMs"].number() >= 1200);
  check_outcome(daemon.execute({"await tools.echo()", "", {{"timeoutMs", 100}}, kTools}),
                {.error = "TIMEOUT", .message_has = "wall time"});
  check_outcome(daemon.execute({"tools.echo(); for (;;);",
                                "",
                                {{"timeoutMs", 100}, {"cpuMs", 60'000}, {"toolWaitMs", 60'000}},
                                kTools}),
                {.error = "TIMEOUT", .message_has = "wall time"});
}

TEST_CASE("timers and replies do not keep each other waiting") {
  check_values({{"setInterval(() => {}, 0); await tools.echo(1)", "[1]"}}, kTools);
  check_outcome(
      Daemon().execute({"await Promise.race([tools.echo(), new Promise((r) => setTimeout(r, 1, 'timer'))])",
                        "",
                        {},
                        kTools}),
      {.value = R"("timer")"});
}

TEST_CASE("a flood of calls or of logs still ends at the timeout") {
  check_failures(
      {{"const big = 'x'.repeat(1e4); for (;;) tools.echo(big).catch(() => {})", "TIMEOUT|MEMORY", "limit"},
       {"for (;;) reportStatus('a', 'b')", "TIMEOUT", "limit"}},
      std::string(kTools) + R"(, "limits": {"timeoutMs": 300, "maxToolCalls": 100})");
}

TEST_CASE("log entries and statuses are streamed while the job runs") {
  Daemon daemon;
  Client client = daemon.connect();
  const int job = client.start({"console.log('a'); reportStatus('progress', 'half'); await tools.echo()",
                                "",
                                {},
                                std::string(kTools) + R"(, "stream": true)"});
  CHECK(client.incoming("event")["params"] == Json{{"job", job}, {"level", "log"}, {"message", "a"}});
  CHECK(client.incoming("event")["params"] ==
        Json{{"job", job}, {"level", "status"}, {"kind", "progress"}, {"message", "half"}});
  reply(client, client.incoming("tool"), 1);
  CHECK(client.result(job)["logs"].elements().size() == 2);
}

TEST_CASE("describe tells what a script really finds, and the operator's limits") {
  Daemon daemon({.settings = {"limits.timeout=7s"}});
  Client client = daemon.connect();
  const Json described = client.call("describe");
  CHECK(client.execute({"Object.getOwnPropertyNames(globalThis).sort()"})["value"] == described["globals"]);
  CHECK(std::ranges::contains(described["libraries"].elements(), Json("crypto")));
  check_outcome(client.execute({"data.every(require)", described["libraries"].str()}), {.value = "true"});
  CHECK(described["limits"]["timeoutMs"] == 7000);
  CHECK(described["ceilings"]["memoryMb"] == 2048);
  for (const char* part : {"structuredClone", "crypto", "7000"})
    CHECK_CONTAINS(described["prompt"].string(), part);
  CHECK(client.call("describe", {{"profile", "other"}})["error"]["code"] == "NOT_FOUND");
}

TEST_CASE("describe tells the limits that the caller's jobs will ask for") {
  const Daemon daemon({.settings = {"limits.timeout=7s"}});
  Client client = daemon.connect();
  const Json described = client.call("describe", {{"limits", Json::parse(R"({"memoryMb": 33})")}});
  CHECK(described["limits"]["memoryMb"] == 33);
  CHECK(described["limits"]["timeoutMs"] == 7000);
  CHECK_CONTAINS(described["prompt"].string(), ": 33, at most 2048");
}

}  // namespace sandboxd::test
