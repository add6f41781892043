#include "base/os/files.h"
#include "tests/e2e/workspace/files.h"

namespace sandboxd::test {
namespace {

Job with_fs(const std::string& code, const std::string& more = {}, const Json& limits = {}) {
  return {R"(var fs = require("fs"); )" + code, "", limits, more};
}

}  // namespace

TEST_CASE("a job's own workspace is made on first use, is nobody else's, and goes with the job") {
  const Daemon daemon;
  CHECK(daemon.execute(with_fs("1", R"("files": {}, "collect": ["a"])"))["files"] == Json::parse("{}"));
  CHECK(!exists(daemon.state_dir() + "/workspaces-v1"));
  const std::string write = R"(const before = fs.readdirSync("/"); fs.writeFileSync("/tmp/mark", "x");
                               [before, fs.readdirSync(__dirname, { recursive: true })])";
  for (int round = 0; round < 2; ++round)
    check_outcome(daemon.execute(with_fs(write)), {R"([[], ["tmp", "tmp/mark"]])"});
  check_outcome(
      daemon.execute(with_fs(R"(fs.writeFileSync("mark", "x"); for (;;);)", "", {{"timeoutMs", 100}})),
      {.error = "TIMEOUT"});
  const std::string store = daemon.state_dir() + "/workspaces-v1";
  const std::string own = store + '/' + must(list_folder(store)).at(0);
  CHECK(eventually([&] { return must(list_folder(own)).empty(); }));
}

TEST_CASE("files arrive byte for byte, and collect gives each file at or beneath its paths once") {
  const Json outcome = Daemon().execute(with_fs(
      R"(fs.mkdirSync("out/empty", { recursive: true }); fs.cpSync("in", "out", { recursive: true });
         fs.writeFileSync("/tmp/t", ""); fs.readFileSync("in/é.txt", "utf8"))",
      R"("files": {"in/é.txt": "\ufeffa\r\n", "./in//d/../d/b": {"$bytes": "AP8="}, "unwanted": ""}, )"
      R"("collect": ["out/", "./out/d/b", "missing", "unwanted/x", "tmp/t"])"));
  CHECK(outcome["value"] == "\uFEFFa\r\n");
  CHECK(
      outcome["files"] ==
      R"({"out/d/b": {"$bytes": "AP8="}, "out/é.txt": {"$bytes": "77u/YQ0K"}, "tmp/t": {"$bytes": ""}})"_json);
}

TEST_CASE("a file that is named like a tag travels inside $literal") {
  const Json outcome =
      Daemon().execute({"1", "", {}, R"("files": {"$literal": {"$bytes": "x"}}, "collect": ["."])"});
  CHECK(outcome["files"] == R"({"$literal": {"$bytes": {"$bytes": "eA=="}}})"_json);
}

TEST_CASE("bad files are refused with the cause before the code runs, and change nothing") {
  const Daemon daemon({.settings = {"workspace.max_size=10B", "workspace.max_files=5"}});
  FileSession session(daemon);
  session.eval(R"(var runs = 0; fs.writeFileSync("a", "old"); fs.mkdirSync("d"))");
  const std::vector<std::tuple<std::string, const char*, const char*>> refusals{
      {R"("../x": "")", "FORBIDDEN", R"("../x": The path leads outside)"},
      {R"("/tmp/x": "")", "FORBIDDEN", "relative path"},
      {R"("": "")", "FORBIDDEN", "empty"},
      {R"("x\u0000": "")", "FORBIDDEN", "NUL"},
      {R"("x/": "")", "FORBIDDEN", "names a folder"},
      {R"("d": "")", "FORBIDDEN", "Is a directory"},
      {R"("a/x": "")", "FORBIDDEN", R"("a" is a file)"},
      {R"("x/y": "", "x": "")", "FORBIDDEN", "as a folder"},
      {text(R"("x/{}": "")", repeated("n", 256)), "FORBIDDEN", "too long"},
      {text(R"("{}": "")", repeated("n/", 32) + 'n'), "FORBIDDEN", "32 levels"},
      {R"("./a": "")", "INVALID_DATA", "twice"},
      {R"("x": 1)", "INVALID_DATA", R"("x": content must be a string)"},
      {R"("x": {"$bytes": "?"})", "INVALID_DATA", "base64"},
      {R"("x": "1234", "y": "12345")", "QUOTA_EXCEEDED", "workspace.max_size"},
      {R"("x/y/z": "", "w": "")", "QUOTA_EXCEEDED", "workspace.max_files"},
      {R"("1": "", "2": "", "3": "", "4": "", "5": "")", "QUOTA_EXCEEDED", "max_files"},
  };
  for (const auto& [files, code, cause] : refusals) {
    CAPTURE(files);
    session.check({"++runs", "", {}, text(R"("files": {{"a": "ne", {}}})", files)},
                  {.error = code, .message_has = cause});
  }
  session.check({"++runs", "", {}, R"("files": {"a": "ne"}, "collect": ["../x"])"},
                {.error = "FORBIDDEN", .message_has = "collect"});
  CHECK(session.eval(R"([runs, fs.readFileSync("a", "utf8"), fs.readdirSync(".")])") ==
        R"([0, "old", ["a", "d"]])"_json);
  // What fits only once another file has shrunk.
  session.check({"++runs", "", {}, R"("files": {"0": "0123456789", "a": ""})"}, {"1"});
}

TEST_CASE("a file that the daemon may not replace is refused before any other is written") {
  const Daemon daemon({.user = is_root() ? std::optional(kOrdinaryUser) : std::nullopt});
  FileSession session(daemon);
  session.eval(R"(fs.writeFileSync("locked", "", { mode: 0o444 }))");
  session.check({"1", "", {}, R"("files": {"a": "", "locked": "x"})"},
                {.error = "FORBIDDEN", .message_has = "locked"});
  CHECK(session.eval(R"(fs.readdirSync("."))") == R"(["locked"])"_json);
}

TEST_CASE("a session's job gets its files only when the job before it has ended") {
  const Daemon daemon;
  OpenSession session(daemon);
  const auto start = [&](const char* content) {
    return session.client.start(session.in(
        with_fs(R"(await new Promise((wake) => setTimeout(wake, 20)); fs.readFileSync("a", "utf8"))",
                text(R"("files": {{"a": "{}"}}, "collect": ["a"])", content))));
  };
  const int first = start("1");
  const int second = start("2");
  const Json outcome = session.client.result(first);
  CHECK(outcome["value"] == "1");
  CHECK(outcome["files"]["a"]["$bytes"] == "MQ==");
  CHECK(session.client.result(second)["value"] == "2");
}

TEST_CASE("collected files share maxResultBytes with the value, and come after a script's failure too") {
  const Daemon daemon;
  const auto run_with = [&](const std::string& ending, int limit) {
    return daemon.execute(with_fs(R"(fs.writeFileSync("a", "abc");)" + ending, R"("collect": ["a"])",
                                  {{"maxResultBytes", limit}, {"timeoutMs", 200}}));
  };
  // The member and a comma take 22 bytes.
  CHECK(run_with("123", 25)["files"]["a"]["$bytes"] == "YWJj");
  check_outcome(run_with("1234", 25), {.error = "OUTPUT_TOO_LARGE", .message_has = R"(Cannot collect "a")"});
  for (const char* ending : {"null.x", "for (;;);"}) {
    const Json outcome = run_with(ending, 25);
    check_outcome(outcome, {.error = "RUNTIME|TIMEOUT"});
    CHECK(outcome["files"]["a"]["$bytes"] == "YWJj");
  }
  check_outcome(run_with("null.x", 10), {.error = "RUNTIME", .log_has = "No files were collected"});
}

TEST_CASE("files and collect follow no link out of a persistent workspace") {
  const TempFolder disk;
  disk.write("secret", "secret");
  disk.write("in/d/a", "1");
  for (const auto& [target, name] :
       {std::pair("../../secret", "leak"), {"a", "near"}, {".", "loop"}, {"none", "broken"}})
    std::filesystem::create_symlink(target, disk / "in/d/" + name);
  const Daemon daemon({.settings = shared_workspace(disk / "in")});
  OpenSession session(daemon, in_shared());
  CHECK(session.run({"1", "", {}, R"("collect": ["."])"})["files"] ==
        R"({"d/a": {"$bytes": "MQ=="}, "d/near": {"$bytes": "MQ=="}})"_json);
  for (const char* more : {R"("collect": ["d/leak"])", R"("files": {"d/leak": "x"})"})
    session.check({"1", "", {}, more}, {.error = "FORBIDDEN", .message_has = "outside"});
  CHECK(read_file(disk / "secret") == "secret");
}

}  // namespace sandboxd::test
