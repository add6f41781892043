#include <csignal>

#include "tests/e2e/workspace/files.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {

TEST_CASE("a file is written, changed, and read back after the worker was killed") {
  const Daemon daemon;
  FileSession session(daemon);
  session.check({R"(import fs from "node:fs"; fs.writeFileSync("notes.txt", "one"))"}, {"null"});
  session.check({R"(import { appendFile } from "fs/promises"; await appendFile("notes.txt", ", two"))"},
                {"null"});
  const pid_t worker = daemon.await_workers("idle", 1).front();
  ::kill(worker, SIGKILL);
  REQUIRE(eventually([&] { return is_gone(worker); }));
  const Json outcome =
      session.run({R"([typeof appendFile, require("fs").readFileSync("notes.txt", "utf8")])"});
  CHECK(outcome["value"] == R"(["undefined", "one, two"])"_json);
  CHECK(outcome["stateReset"] == true);
}

TEST_CASE("a job that times out as it rewrites a file leaves it whole") {
  const Daemon daemon;
  FileSession session(daemon);
  session.write("a", repeated("0", 1'000'000));
  const Job loop{R"(for (let n = 0; ; n++) require("fs").writeFileSync("a", String(n % 10).repeat(1e6)))",
                 "",
                 {{"timeoutMs", 200}}};
  check_outcome(session.run(loop), {.error = "TIMEOUT"});
  CHECK(session.eval(R"(const a = fs.readFileSync("a"); [a.length, new Set(a).size, fs.readdirSync(".")])") ==
        R"([1000000, 1, ["a"]])"_json);
}

TEST_CASE("tools' answers that arrive during file calls are delivered afterwards, in their own job only") {
  const Daemon daemon;
  FileSession session(daemon);
  // The client answers the tool and then writes the file, so the answer comes while the script polls.
  const auto answer_during = [&](const std::string& code, const std::string& flag, const Json& answer) {
    session.client.on_tool({});
    const int job = session.client.start(session.in({code, "", no_hurry(), R"("tools": ["ask"])"}));
    const Json asked = session.client.incoming("tool");
    session.client.send_line(Json{{"jsonrpc", "2.0"}, {"id", asked["id"]}, {"result", answer}}.str());
    session.write(flag, "");
    return session.client.result(job)["value"];
  };
  const auto poll = [](std::string_view flag) {
    return text(R"(var asked = tools.ask(); while (!require("fs").existsSync("{}"));)", flag);
  };
  CHECK(answer_during(poll("1") + "(await asked).length", "1", repeated("é", 500'000)) == 500'000);
  CHECK(answer_during(poll("2") + "'never awaited'", "2", "stale") == "never awaited");
  CHECK(answer_during(poll("3") + "await asked", "3", "fresh") == "fresh");
}

TEST_CASE("a job whose tool answered during a file call can still be seen to wait") {
  const Daemon daemon;
  FileSession session(daemon);
  const std::string code = R"(const first = tools.echo(); while (!require("fs").existsSync("go"));
                              await first; await new Promise((resolve) => setTimeout(resolve, 3e6)))";
  session.client.on_tool({});
  session.client.start(session.in({code, "", no_hurry(), R"("tools": ["echo"])"}));
  session.client.send_line(
      Json{{"jsonrpc", "2.0"}, {"id", session.client.incoming("tool")["id"]}, {"result", 1}}.str());
  session.write("go", "");
  CHECK(eventually([&] { return session.client.call("jobs")["jobs"][0]["state"] == "waiting"; }));
}

TEST_CASE("a loop of awaited file calls lets timers run") {
  const Daemon daemon;
  CHECK(FileSession(daemon).eval(R"(let done = false; setTimeout(() => (done = true), 1);
                                    while (!done) await fs.promises.stat("."); done)") == true);
}

TEST_CASE("a file larger than one transfer is written in parts and read whole") {
  const Daemon daemon;
  FileSession session(daemon, {{"limits", Json{{"memoryMb", 400}}}});
  CHECK(session.eval(R"(const size = 64 * 2 ** 20, over = new Uint8Array(size + 1);
    const refused = codeOf(() => fs.writeFileSync("big", over));
    fs.writeFileSync("big", over.subarray(1)); fs.appendFileSync("big", "end");
    const whole = fs.readFileSync("big");
    [refused, whole.length - size, whole.toString("utf8", size)])") == R"(["EFBIG", 3, "end"])"_json);
  CHECK(session.code_of("read", "big") == "OUTPUT_TOO_LARGE");
  CHECK(session.file("read", "big", R"("offset": 67108864)")["content"]["$bytes"] == "ZW5k");

  FileSession small(daemon, {{"limits", Json{{"memoryMb", 16}}}});
  small.eval(R"(for (let n = 0; n < 40; n++) fs.appendFileSync("big", new Uint8Array(2 ** 20)))");
  CHECK(
      small.eval(R"(try { fs.readFileSync("big"); } catch (error) { [error.name, fs.readdirSync(".")] })") ==
      R"(["RangeError", ["big"]])"_json);
  CHECK(small.eval(R"(fs.readFileSync("big"))")["code"] == "MEMORY");
}

TEST_CASE("a worker's malformed or overlapping file calls are SANDBOX_VIOLATION") {
  const Daemon daemon(
      {.settings = {"pool.worker_program=" + program("../tests/rogue_worker"), "confinement.cgroups=off"}});
  for (const char* misdeed : {"huge file call", "unknown file operation", "path beyond the frame",
                              "negative offset", "two file calls"}) {
    CAPTURE(std::string(misdeed));
    check_outcome(OpenSession(daemon).run({misdeed}), {.error = "SANDBOX_VIOLATION"});
  }
}

TEST_CASE("a script and a client are both told to use a relative path") {
  const Daemon daemon;
  const TempFolder outside;
  FileSession session(daemon);
  const std::string absolute = outside / "out.csv";
  CHECK(session.eval(text("codeOf(() => fs.writeFileSync({}, 'x'))", Json(absolute).str())) == "ENOENT");
  CHECK(session.code_of("write", absolute) == "FORBIDDEN");
  session.eval(R"(fs.rmSync("/tmp", { recursive: true, force: true }))");
  for (const std::string path : {"../x", "/../x", "a/../../x"}) {
    CAPTURE(path);
    const Json error = session.eval(text("fs.writeFileSync({}, 'x')", Json(path).str()));
    CHECK_CONTAINS(error["message"].string(), "EACCES: permission denied, open '" + path);
    CHECK_CONTAINS(error["message"].string(), "Use a relative path");
    CHECK_CONTAINS(session.write(path, "x")["error"]["message"].string(), "Use a relative path");
    for (const char* verb : {"write", "read", "list", "delete"})
      CHECK(session.code_of(verb, path) == "FORBIDDEN");
  }
  CHECK(!exists(outside / "out.csv"));
  CHECK(session.eval(R"(fs.mkdirSync("a"); fs.writeFileSync("./a/../b", "x"); fs.readdirSync("."))") ==
        R"(["a", "b"])"_json);
  CHECK(session.eval(R"(["a", "é"].map((each) => codeOf(() => fs.statSync(each.repeat(1e6)))))") ==
        R"(["ENAMETOOLONG", "ENAMETOOLONG"])"_json);
}

}  // namespace sandboxd::test
