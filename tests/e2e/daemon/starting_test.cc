#include <sys/stat.h>

#include <cerrno>
#include <csignal>

#include "base/os/files.h"
#include "base/strings.h"
#include "tests/support/cases.h"

namespace sandboxd::test {
namespace {

void check_refuses_to_start(const DaemonOptions& options, const std::vector<std::string>& reasons) {
  const Finished finished = Daemon::run_to_end(options);
  CHECK(finished.status > 0);
  CHECK(finished.status < 128);
  for (const std::string& reason : reasons) CHECK_CONTAINS(finished.err, reason);
}

mode_t permissions_of(const std::string& path) {
  struct stat status{};
  REQUIRE(::stat(path.c_str(), &status) == 0);
  return status.st_mode & 0777;
}

std::vector<std::string> with_open_umask() {
  return {"sh", "-c", "umask 0; exec \"$@\"", "sh"};
}

}  // namespace

TEST_CASE("a second daemon never takes over a live socket, even one whose daemon is stopped") {
  Daemon first;
  check_refuses_to_start({.socket = first.socket()}, {first.socket()});
  first.signal(SIGSTOP);
  check_refuses_to_start({.socket = first.socket()}, {first.socket()});
  first.signal(SIGCONT);
  CHECK(first.status()["pid"] == first.pid());
  check_serves(first);
}

TEST_CASE("a socket path that cannot be used is refused, and a file there is kept") {
  const TempFolder folder;
  const std::string file = folder.write("notes", "precious");
  for (const std::string& path : {file, folder.path(), file + "/below", folder / std::string(120, 'x')})
    check_refuses_to_start({.socket = path}, {path.substr(0, file.size())});
  CHECK(read_file(file) == "precious");
}

TEST_CASE("the socket is private to its owner, whatever the umask") {
  const Daemon daemon({.launcher = with_open_umask()});
  CHECK(permissions_of(daemon.socket()) == 0600);
  if (is_root()) CHECK(connect_error(daemon.socket(), kOrdinaryUser) == EACCES);
}

TEST_CASE("members of socket.group may run jobs, and see no worker") {
  SKIP_UNLESS(is_root(), "only root can connect as other users");
  const Daemon daemon(
      {.settings = {text("socket.group={}", kOrdinaryUser.gid)}, .launcher = with_open_umask()});
  CHECK(permissions_of(daemon.socket()) == 0660);
  CHECK(connect_error(daemon.socket(), Account{.uid = 54323, .gid = 54323}) == EACCES);
  Client member = daemon.connect(kOrdinaryUser);
  check_outcome(member.execute({"() => 1"}), {"1"});
  CHECK(member.status()["warmCount"].is_number());
  CHECK(member.status()["workers"].missing());
}

TEST_CASE("the configuration file applies, and --set wins over it") {
  const TempFolder folder;
  const std::string file =
      folder.write("a.toml", "\uFEFF[pool]\r\nwarm = 5\r\n[limits]\r\nmax_result = \"1B\"\r\n");
  const Daemon daemon({.settings = {"pool.warm=2"}, .arguments = {"--config", file}});
  check_outcome(daemon.execute({"() => 10"}), {.error = "OUTPUT_TOO_LARGE"});
  daemon.await_status("warmCount", 2);
}

TEST_CASE("a bad configuration stops the start with its line and the nearest name") {
  const TempFolder folder;
  const std::string file = folder.write("a.toml", "[pool]\n\nwram = 5\n");
  check_refuses_to_start({.arguments = {"--config", file}}, {file + ":3", "pool.warm"});
  check_refuses_to_start({.arguments = {"--config", folder / "absent.toml"}}, {"absent.toml"});
  check_refuses_to_start({.arguments = {"--sett"}}, {"--sett"});
  check_refuses_to_start({.settings = {"pool.max_activ=1"}}, {"--set", "pool.max_active"});
  check_refuses_to_start({.settings = {"pool.queue_timeout=5"}}, {"pool.queue_timeout", "5s"});
  check_refuses_to_start({.settings = {"socket.group=no-such-group"}}, {"no-such-group"});
  check_refuses_to_start({.settings = {"pool.worker_program=" + folder / "absent"}}, {folder / "absent"});
}

TEST_CASE("a start exits with 2 where the configuration is at fault, and otherwise with 1") {
  const TempFolder folder;
  const std::string listen = "http.listen=127.0.0.1:0";
  const std::vector<std::vector<std::string>> faulty = {
      {"pool.warm=many"},
      {"socket.group=no-such-group"},
      {"confinement.user=no-such-user"},
      {listen},
      {listen, "http.token_file=" + folder / "absent"},
      {listen, "http.token_file=" + folder.write("empty", "")},
  };
  for (const auto& settings : faulty) {
    INFO(settings.back());
    CHECK(Daemon::run_to_end({.settings = settings}).status == 2);
  }
  const Daemon first;
  CHECK(Daemon::run_to_end({.socket = first.socket()}).status == 1);
}

TEST_CASE("with log.format=json every line of the log is a JSON object") {
  const Daemon daemon({.settings = {"log.format=json"}});
  const std::string id = daemon.execute({"() => { throw 1 }"})["jobId"].string();
  REQUIRE(daemon.eventually_logs(id));
  const std::string log = daemon.log();
  for (const std::string_view line : split(log, "\n")) {
    const Json record = Json::parse(line);
    if (line.contains(id)) CHECK(record["level"] == "warning");
  }
}

}  // namespace sandboxd::test
