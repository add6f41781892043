#include <sys/stat.h>

#include <cerrno>
#include <csignal>

#include "base/os/files.h"
#include "base/strings.h"
#include "policy/socket_paths.h"
#include "tests/e2e/cli/sandboxctl.h"

namespace sandboxd::test {
namespace {

constexpr const char* kInstalled = "a daemon is installed on this host, and sandboxctl would use it";

bool no_daemon_is_installed() {
  struct stat status{};
  return ::lstat(kSystemSocketPath, &status) != 0 && errno == ENOENT;
}

// `sandboxctl run`, with `folder` as its runtime directory and for temporary files.
Command run_in(const TempFolder& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program("sandboxctl"), "run"});
  return {.words = std::move(arguments),
          .environment = {"XDG_RUNTIME_DIR=" + folder.path(), "TMPDIR=" + folder.path()}};
}

bool is_empty(const TempFolder& folder) {
  return must(list_folder(folder.path())).empty();
}

// How many processes have `part` among their arguments.
std::size_t processes_naming(std::string_view part) {
  std::size_t count = 0;
  for (const std::string& entry : must(list_folder("/proc"))) {
    if (parse_integer(entry) && read_file("/proc/" + entry + "/cmdline").value_or("").contains(part)) ++count;
  }
  return count;
}

// A copy of sandboxctl in `folder`, beside a shell script that stands in for sandboxd.
std::string beside_stand_in(const TempFolder& folder, const std::string& script) {
  folder.write_program("sandboxd", "#!/bin/sh\n" + script + '\n');
  return folder.write_program("sandboxctl", must(read_file(program("sandboxctl"), kGiB)));
}

}  // namespace

TEST_CASE("sandboxctl takes --socket, then SANDBOXD_SOCKET, then the user's default socket") {
  const TempFolder folder;
  const Daemon daemon({.socket = folder / "sandboxd.sock"});
  Command command = run_in(folder, {"-e", "() => 1"});
  const Finished by_default = run(command);
  CHECK(by_default.out == "1\n");
  CHECK(by_default.err.empty());

  command.environment.push_back("SANDBOXD_SOCKET=" + folder / "none.sock");
  const Finished by_variable = run(command);
  CHECK(by_variable.status == 3);
  CHECK_CONTAINS(by_variable.err, "cannot connect to " + folder / "none.sock");

  command.words.insert(command.words.begin() + 1, {"--socket", daemon.socket()});
  CHECK(run(command).out == "1\n");
}

TEST_CASE("an installed daemon that is down is an error, not a reason for a private one") {
  const TempFolder folder;
  REQUIRE(::mknod((folder / "sandboxd.sock").c_str(), S_IFSOCK | 0600, 0) == 0);
  const Finished finished = run(run_in(folder, {"-e", "() => 1"}));
  CHECK(finished.status == 3);
  CHECK_CONTAINS(finished.err, "sandboxd is down");
}

TEST_CASE("with no daemon, sandboxctl runs the example in a private one, says so, and leaves nothing") {
  SKIP_UNLESS(no_daemon_is_installed(), kInstalled);
  const TempFolder folder;
  const Finished finished =
      run(run_in(folder, {EXAMPLES_FOLDER "/risky.js", "--data", EXAMPLES_FOLDER "/accounts.json"}));
  CHECK(finished.status == 0);
  CHECK(Json::parse(finished.out)[0]["name"] == "Northwind Freight");
  CHECK_CONTAINS(finished.err, "starting a private daemon");
  CHECK_CONTAINS(finished.err, "3 of 5 accounts are risky");
  CHECK(is_empty(folder));
  CHECK(processes_naming(folder.path()) == 0);
}

TEST_CASE("a private daemon allows limits above the default ceilings") {
  SKIP_UNLESS(no_daemon_is_installed(), kInstalled);
  const TempFolder folder;
  const Finished finished = run(run_in(folder, {"-e", "() => 1", "--timeout", "2h", "--cpu", "2h", "--memory",
                                                "16GB", "--max-result", "100MB", "--max-log", "20MB"}));
  CHECK_MESSAGE(finished.out == "1\n", finished.err);
}

TEST_CASE("a private daemon ends with sandboxctl, however that ends") {
  SKIP_UNLESS(no_daemon_is_installed(), kInstalled);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGKILL}) {
    CAPTURE(signal);
    const TempFolder folder;
    Process sandboxctl(run_in(folder, {"-e", kEndlessJob, "--timeout", "10m", "--cpu", "10m"}));
    await_start(sandboxctl);
    CHECK(processes_naming(folder.path()) > 0);
    // To the whole group, as a terminal does.
    ::kill(-sandboxctl.pid(), signal);
    CHECK(sandboxctl.wait().status == 128 + signal);
    const auto is_gone = [&] { return is_empty(folder) && processes_naming(folder.path()) == 0; };
    CHECK((signal == SIGKILL ? eventually(is_gone) : is_gone()));
  }
}

TEST_CASE("sandboxctl says which confinement its private daemon lacks") {
  SKIP_UNLESS(no_daemon_is_installed(), kInstalled);
  const TempFolder folder;
  const TempFolder programs;
  Command command = run_in(folder, {"-e", "() => 1"});
  command.words[0] =
      beside_stand_in(programs, text(R"(exec '{}' "$@" --set confinement.cgroups=off)", program("sandboxd")));
  const Finished finished = run(command);
  CHECK(finished.out == "1\n");
  CHECK_CONTAINS(finished.err, "sandboxctl: warning: ");
  CHECK_CONTAINS(finished.err, "cgroup");
}

TEST_CASE("a private daemon that cannot start is a system error, and leaves nothing") {
  SKIP_UNLESS(no_daemon_is_installed(), kInstalled);
  const TempFolder folder;
  const TempFolder programs;
  Command command = run_in(folder, {"-e", "() => 1"});
  command.words[0] = beside_stand_in(programs, "echo the reason >&2; exit 7");
  const Finished finished = run(command);
  CHECK(finished.status == 3);
  CHECK_CONTAINS(finished.err, "the reason\n");
  CHECK_CONTAINS(finished.err, "exited with status 7");
  CHECK(is_empty(folder));
}

}  // namespace sandboxd::test
