#include <sys/stat.h>

#include <list>

#include "base/os/files.h"
#include "tests/e2e/cli/sandboxctl.h"

namespace sandboxd::test {
namespace {

constexpr const char* kFile = "# Ours.\r\n[limits]\r\ntimeout = \"2s\"  # short\r\n";

Command offline(const TempFolder& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"config", "--config", folder / "sandboxd.toml"});
  return command_at(folder / "no.sock", std::move(arguments));
}

}  // namespace

TEST_CASE("config set edits the daemon's file through its link, keeps mode and owner, and reloads") {
  const TempFolder folder;
  const std::string file = folder.write("real/sandboxd.toml", kFile);
  REQUIRE(::symlink("real/sandboxd.toml", (folder / "link.toml").c_str()) == 0);
  REQUIRE(::chmod(file.c_str(), 0640) == 0);
  const uid_t owner = is_root() ? kOrdinaryUser.uid : ::geteuid();
  REQUIRE(::chown(file.c_str(), owner, -1) == 0);
  const Daemon daemon({.settings = {"pool.warm=1"}, .arguments = {"--config", folder / "link.toml"}});

  CHECK(control(daemon, {"config", "set", "limits.timeout", "3s"}).status == 0);
  CHECK(must(read_file(file)) == "# Ours.\r\n[limits]\r\ntimeout = \"3s\"  # short\r\n");
  CHECK(control(daemon, {"config", "get", "limits.timeout"}).out == "3s\n");
  struct stat status{};
  REQUIRE(::stat(file.c_str(), &status) == 0);
  CHECK((status.st_mode & ALLPERMS) == 0640);
  CHECK(status.st_uid == owner);

  const Finished later = control(daemon, {"config", "set", "history.enabled=false", "pool.warm=3"});
  CHECK_CONTAINS(later.err, "history.enabled keeps its old value");
  CHECK_CONTAINS(later.err, "pool.warm is also set on the daemon's command line");
  CHECK_CONTAINS(control(daemon, {"config", "get", "pool"}).out, "pool.warm = 1  # from the command line\n");
}

TEST_CASE("config set puts the file back when the daemon refuses it") {
  SKIP_UNLESS(is_root(), "only root can write a file that the daemon cannot read");
  const TempFolder folder;
  const std::string file = folder.write("sandboxd.toml", kFile);
  const Daemon daemon({.arguments = {"--config", file}, .user = kOrdinaryUser});
  REQUIRE(::chmod(file.c_str(), 0600) == 0);
  const Finished refused = control(daemon, {"config", "set", "limits.timeout", "3s"});
  CHECK(refused.status == 1);
  CHECK_CONTAINS(refused.err, "INVALID_CONFIG");
  CHECK(must(read_file(file)) == kFile);
}

TEST_CASE("config set writes nothing that is invalid") {
  const TempFolder folder;
  const std::string file = folder.write("sandboxd.toml", kFile);
  for (const auto& [change, reason] :
       {std::pair{"Pool.Warm=1", "the nearest is \"pool.warm\""},
        std::pair{"limits.timeout=5", "not a duration"}, std::pair{"pool.warm=1\nx=2", "not a whole number"},
        std::pair{"ceilings.timeout=1s", "above ceilings.timeout"}}) {
    const Finished refused = run(offline(folder, {"set", "log.level=debug", change}));
    CHECK(refused.status == 1);
    CHECK_CONTAINS(refused.err, reason);
  }
  CHECK(must(read_file(file)) == kFile);
  CHECK(must(list_folder(folder.path())).size() == 1);
}

TEST_CASE("config set needs no daemon, and several at once lose no change") {
  const TempFolder folder;
  folder.write("sandboxd.toml", "");
  std::list<Process> setters;
  for (int number = 1; number <= 8; ++number)
    setters.emplace_back(
        offline(folder, {"set", text("tenants.a.{}.weight", number), std::to_string(number)}));
  for (Process& setter : setters) CHECK(setter.wait().status == 0);
  const Json values = Json::parse(run(offline(folder, {"get", "--json"})).out)["values"];
  for (int number = 1; number <= 8; ++number)
    CHECK(values[text("tenants.a.{}.weight", number)] == std::to_string(number));
}

TEST_CASE("config check and reload name the bad line, and the old configuration stays") {
  const TempFolder folder;
  const std::string file = folder.write("sandboxd.toml", kFile);
  const Daemon daemon({.arguments = {"--config", file}});
  CHECK(control(daemon, {"config", "check"}).out == file + " is valid\n");
  folder.write("sandboxd.toml", "[limits]\ntimeout = \"soon\"\n");
  for (const Finished& refused : {control(daemon, {"config", "check"}),
                                  control(daemon, {"config", "check", file}), control(daemon, {"reload"})}) {
    CHECK(refused.status == 1);
    CHECK_CONTAINS(refused.err, file + ":2: limits.timeout");
  }
  CHECK(control(daemon, {"config", "get", "limits.timeout"}).out == "2s\n");
  CHECK(control(daemon, {"config", "set", "limits.timeout", "4s"}).status == 0);
  CHECK(control(daemon, {"config", "get", "limits.timeout"}).out == "4s\n");
}

TEST_CASE("config set and check refuse what would stop the next start") {
  const TempFolder folder;
  for (const auto& [setting, reason] : {std::pair{R"(http.listen="127.0.0.1:0")", "http.token_file is not"},
                                        std::pair{R"(confinement.user="no-such-user")", "no-such-user"},
                                        std::pair{R"(socket.group="no-such-group")", "no-such-group"}}) {
    const std::string file = folder.write("sandboxd.toml", "");
    const Finished set = run(offline(folder, {"set", setting}));
    CHECK(must(read_file(file)).empty());
    folder.write("sandboxd.toml", setting);
    for (const Finished& refused : {set, run(offline(folder, {"check"}))}) {
      CHECK(refused.status == 1);
      CHECK_CONTAINS(refused.err, reason);
    }
  }
}

TEST_CASE("a token file is looked for beside the configuration, or from the current folder for --set") {
  const TempFolder folder;
  const std::string file =
      folder.write("sandboxd.toml", "[http]\nlisten = '127.0.0.1:0'\ntoken_file = 'token'");
  CHECK_CONTAINS(run(offline(folder, {"check"})).err, folder / "token: No such file");
  folder.write("token", "secret\n");
  CHECK(run(offline(folder, {"check"})).status == 0);
  const Daemon daemon({.arguments = {"--config", file}});
  CHECK_CONTAINS(control(daemon, {"status"}).out, "http         127.0.0.1:");
  const Finished overridden =
      Daemon::run_to_end({.settings = {"http.token_file=token"}, .arguments = {"--config", file}});
  CHECK_CONTAINS(overridden.err, "/token: No such file");
}

}  // namespace sandboxd::test
