#include <csignal>

#include "tests/e2e/cli/sandboxctl.h"

namespace sandboxd::test {

TEST_CASE("sandboxctl prints the value on stdout and each log entry once on stderr") {
  const Daemon daemon;
  const TempFolder folder;
  const std::string code = "d => { console.log('one'); console.error('two'); return {n: d.length}; }";
  const std::string data = folder.write("d.json", "[1,\n2]");
  for (const Command& command :
       {run_at(daemon.socket(), {"-e", code, "--data", data}),
        run_at(daemon.socket(), {"-", "--data", data}, code),
        run_at(daemon.socket(), {"--data", "-", folder.write("c.js", code)}, "[1,2]")}) {
    const Finished finished = run(command);
    CHECK(finished.status == 0);
    CHECK(finished.out == "{\"n\":2}\n");
    CHECK(finished.err == "one\n[error] two\n");
  }
}

TEST_CASE("sandboxctl --json prints the whole outcome and nothing else") {
  const Daemon daemon;
  const Finished finished =
      run(run_at(daemon.socket(), {"--json", "-e", "() => { console.log('x'); null.y }"}));
  CHECK(finished.status == 1);
  CHECK(finished.err.empty());
  const Json outcome = Json::parse(finished.out);
  CHECK(outcome["error"]["code"] == "RUNTIME");
  CHECK(outcome["logs"][0]["message"] == "x");
}

TEST_CASE("sandboxctl shows an error's line as the file was saved, with a caret") {
  const Daemon daemon;
  const TempFolder folder;
  const std::string file =
      folder.write("c.js", "\uFEFF#!/usr/bin/env node\r\n() => {\r\n  return 'é' + nope;\r\n}\r\n");
  const Finished finished = run(run_at(daemon.socket(), {file}));
  CHECK(finished.status == 1);
  CHECK(finished.out.empty());
  CHECK_CONTAINS(finished.err, "RUNTIME: ReferenceError: nope is not defined\n  --> " + file +
                                   ":3:16\n"
                                   " 3 |   return 'é' + nope;\n"
                                   "   |                ^\n");
}

TEST_CASE("sandboxctl escapes the control characters in a script's logs and errors") {
  const Daemon daemon;
  const Finished finished =
      run(run_at(daemon.socket(), {"-e", R"(() => { console.log('\x1b[2J'); throw new Error('\x1b[3J') })"}));
  CHECK(finished.err.starts_with("\\x1b[2J\n"));
  CHECK_FALSE(finished.err.contains('\x1b'));
}

TEST_CASE("with stderr closed, a script's logs do not reach the daemon as requests") {
  const Daemon daemon;
  const std::string cancel = request_line(9, "cancel", R"({"job":1})");
  const std::string code =
      text("() => {{ console.log('{}'); for (const end = Date.now() + 200; Date.now() < end;); return 1; }}",
           cancel);
  Command command = run_at(daemon.socket(), {"-e", code});
  command.words.insert(command.words.begin(), {"sh", "-c", R"(exec "$@" 2>&-)", "sh"});
  CHECK(run(command).out == "1\n");
}

TEST_CASE("sandboxctl gives the script a table's rows, raw JSON and bytes") {
  const Daemon daemon;
  const TempFolder folder;
  const auto value = [&](const char* code, std::vector<std::string> data) {
    data.insert(data.begin(), {"-e", code, "--data"});
    return run(run_at(daemon.socket(), data)).out;
  };
  CHECK(value("d => d", {folder.write("t.csv", "Title;\r\nid;caf\xE9\r\n007;1.234\r\n"), "--decimal",
                         "comma"}) == "[{\"id\":\"007\",\"café\":1234}]\n");
  CHECK(value("d => d", {folder.write("d.json", R"({"z":"\ud800","a":1})")}) ==
        "{\"z\":\"\\ud800\",\"a\":1}\n");
  CHECK(value("d => d", {folder.write("b", "\xFF\xFE\x01"), "--data-format", "bytes"}) ==
        "{\"$bytes\":\"//4B\"}\n");
  CHECK(value("d => d.length", {folder.write("big.txt", std::string(3'000'000, 'x'))}) == "3000000\n");
}

TEST_CASE("sandboxctl passes on its limits, and one above the ceiling is a usage error") {
  const Daemon daemon;
  const Finished slow = run(run_at(daemon.socket(), {"-e", kEndlessJob, "--timeout", "50ms", "--json"}));
  CHECK(slow.status == 1);
  CHECK(Json::parse(slow.out)["error"]["code"] == "TIMEOUT");
  CHECK_CONTAINS(Json::parse(slow.out)["error"]["message"].string(), "50");

  const Finished greedy = run(run_at(daemon.socket(), {"-e", "() => 1", "--memory", "3GB"}));
  CHECK(greedy.status == 2);
  CHECK_CONTAINS(greedy.err, "limits.memoryMb / --memory is above the ceiling");
}

TEST_CASE("sandboxctl refuses bad usage and bad input before it needs a daemon") {
  const TempFolder folder;
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--nope"}, "--nope"},
      {{folder / "absent.js"}, "absent.js: No such file"},
      {{"a.js", "-e", "1"}, "not both"},
      {{"-", "--data", "-"}, "cannot both come from stdin"},
      {{"-e", "1", "--timeout", "5"}, "--timeout: \"5\" is not a duration"},
      {{"-e", "1", "--memory", "0"}, "--memory: 0 is out of range"},
      {{"-e", "1", "--data-format", "xml"}, "not one of json"},
      {{"-e", "1", "--no-header"}, "need --data"},
      {{"-e", "1", "--data", folder.write("d.json", "[\n1,,]")}, "d.json:2:3"},
  };
  for (const auto& [arguments, message] : cases) {
    const Finished finished = run(run_at(folder / "none.sock", arguments));
    CHECK(finished.status == 2);
    CHECK_CONTAINS(finished.err, message);
  }
}

TEST_CASE("logs arrive while the job runs, and Ctrl-C aborts it") {
  const Daemon daemon;
  Process sandboxctl(run_at(daemon.socket(), {"-e", kEndlessJob, "--timeout", "10m", "--cpu", "10m"}));
  await_start(sandboxctl);
  sandboxctl.signal(SIGINT);
  CHECK(sandboxctl.wait().status == 128 + SIGINT);
  daemon.await_status("activeCount", 0);
}

TEST_CASE("a worker's death is a system error to sandboxctl") {
  const Daemon daemon;
  Process sandboxctl(run_at(daemon.socket(), {"-e", kEndlessJob, "--timeout", "10m"}));
  await_start(sandboxctl);
  ::kill(daemon.await_workers("active", 1)[0], SIGKILL);
  const Finished finished = sandboxctl.wait();
  CHECK(finished.status == 3);
  CHECK_CONTAINS(finished.err, "WORKER_CRASHED");
}

TEST_CASE("a daemon's death is a system error to sandboxctl") {
  Daemon daemon({.settings = {"confinement.cgroups=off"}});
  Process sandboxctl(run_at(daemon.socket(), {"-e", kEndlessJob, "--timeout", "10m"}));
  await_start(sandboxctl);
  daemon.signal(SIGKILL);
  daemon.wait();
  const Finished finished = sandboxctl.wait();
  CHECK(finished.status == 3);
  CHECK_CONTAINS(finished.err, "closed the connection");
}

}  // namespace sandboxd::test
