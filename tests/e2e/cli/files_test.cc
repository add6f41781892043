#include "base/os/files.h"

#include <filesystem>

#include "tests/e2e/cli/sandboxctl.h"

namespace sandboxd::test {
namespace {

Finished run_in(const Daemon& daemon, const TempFolder& folder, std::vector<std::string> arguments) {
  Command command = run_at(daemon.socket(), std::move(arguments));
  command.folder = folder.path();
  command.environment = {"PASSED=on", "KEPT=back"};
  return run(command);
}

}  // namespace

TEST_CASE("sandboxctl run passes the variables, zone and locale that it is given") {
  const Finished finished =
      run_in(Daemon(), TempFolder(),
             {"--env", "A=b=c", "--env", "PASSED", "--time-zone", "Asia/Tokyo", "--locale", "de", "-e",
              "[process.env, new Date(0).getHours(), 1.5.toLocaleString()]"});
  CHECK(Json::parse(finished.out) == R"([{"A": "b=c", "PASSED": "on"}, 9, "1,5"])"_json);
}

TEST_CASE("sandboxctl run sends files and folders as they are, and saves what it collects") {
  const Daemon daemon;
  const TempFolder folder;
  const TempFolder elsewhere;
  const std::string bytes("\xFF\xFE\0\r\n", 5);
  folder.write("in/d/a", bytes);
  folder.write("k=v.txt", "1");
  const std::string far = elsewhere.write("far", "2");
  std::filesystem::create_symlink(far, folder / "in/link");
  const Finished finished =
      run_in(daemon, folder,
             {"--file", "./in/", "--file", "k=v.txt", "--file", far, "--file", "as/this=" + far, "--collect",
              "out", "--collect", "none", "-e",
              R"(const fs = require("fs"), all = fs.readdirSync(".", { recursive: true }).sort();
          fs.cpSync("in", "out", { recursive: true }); all)"});
  CHECK(finished.status == 0);
  CHECK(Json::parse(finished.out) == R"(["as", "as/this", "far", "in", "in/d", "in/d/a", "k=v.txt"])"_json);
  CHECK(read_file(folder / "out/d/a") == bytes);
  CHECK_CONTAINS(finished.err, "link was left out");
  CHECK_CONTAINS(finished.err, "no file at none");

  const Finished failed = run_in(daemon, folder,
                                 {"--collect", ".", "--collect-into", "new/place", "-e",
                                  R"(require("fs").writeFileSync("a", "x"); null.y)"});
  CHECK(failed.status == 1);
  CHECK(read_file(folder / "new/place/a") == "x");
}

TEST_CASE("sandboxctl run names what is wrong with its files or environment, and runs nothing") {
  const Daemon daemon;
  const TempFolder folder;
  folder.write("a", "");
  folder.write("b", "");
  for (auto [arguments, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--file", "missing"}, "missing"},
           {{"--file", "a", "--file", "a=b"}, "would be \"a\""},
           {{"--collect", "d/.."}, "needs --collect-into"},
           {{"--collect", "x", "--collect-into", "a"}, "a"},
           {{"--collect-into", "d"}, "needs --collect"},
           {{"--env", "UNSET"}, "UNSET is not set"},
           {{"--time-zone", "Mars"}, "IANA"}}) {
    arguments.insert(arguments.end(), {"-e", "console.log('it ran')"});
    const Finished finished = run_in(daemon, folder, arguments);
    CHECK(finished.status == 2);
    CHECK_CONTAINS(finished.err, cause);
    CHECK(!finished.err.contains("it ran"));
  }
}

}  // namespace sandboxd::test
