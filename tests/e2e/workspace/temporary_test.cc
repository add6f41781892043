#include <csignal>

#include "base/os/files.h"
#include "tests/e2e/workspace/files.h"

namespace sandboxd::test {

namespace fs = std::filesystem;

TEST_CASE("a temporary workspace is made on first use, is private, and goes with its session") {
  const Daemon daemon;
  FileSession session(daemon);
  CHECK(!exists(daemon.state_dir() + "/workspaces-v1"));
  session.write("d/mark", "x");
  const fs::path file = find_all(daemon.state_dir(), "mark").at(0);
  CHECK(fs::status(file).permissions() == fs::perms(0600));
  for (fs::path folder = file.parent_path(); folder != daemon.state_dir(); folder = folder.parent_path())
    CHECK(fs::status(folder).permissions() == fs::perms(0700));
  CHECK(!file.string().contains(session.id));

  // What was asked before the close is still done.
  const int read = session.client.request("file.read", session.params("d/mark"));
  session.client.call("session.close", {{"session", session.id}});
  CHECK(session.client.result(read)["content"]["$bytes"] == "eA==");
  CHECK(eventually([&] { return !exists(file.parent_path().parent_path()); }));
  CHECK(session.code_of("read", "d/mark") == "SESSION_NOT_FOUND");
}

TEST_CASE("a temporary workspace goes when its session expires") {
  const Daemon daemon;
  FileSession session(daemon, {{"idleTimeoutMs", 1500}});
  SKIP_UNLESS(session.code_of("write", "mark") == "ok", "the session expired before its first request");
  CHECK(daemon.eventually_logs("a session expired"));
  CHECK(eventually([&] { return find_all(daemon.state_dir(), "mark").empty(); }));
}

TEST_CASE("a daemon removes a dead one's workspaces and its own, and nothing else") {
  const TempFolder state;
  const DaemonOptions options{.settings = {"pool.warm=1"}, .state_dir = state.path()};
  const std::string store = state / "workspaces-v1";
  {
    const Daemon living(options);
    FileSession kept(living);
    kept.write("living", "x");
    Daemon doomed(options);
    FileSession(doomed).write("a/b/orphan", "x");
    doomed.signal(SIGKILL);
    doomed.wait();
    REQUIRE(find_all(store, "orphan").size() == 1);
    state.write("workspaces-v1/daemon-notes/stranger", "x");
    state.write("elsewhere/stranger", "x");
    fs::create_directory_symlink(state / "elsewhere", store + "/daemon-" + repeated("0", 32));

    const Daemon next(options);
    CHECK(next.eventually_logs("dead daemons left"));
    CHECK(find_all(store, "orphan").empty());
    CHECK(kept.code_of("read", "living") == "ok");
  }
  CHECK(must(list_folder(store)).size() == 2);
  CHECK(find_all(state.path(), "stranger").size() == 2);
}

TEST_CASE("a private daemon keeps workspaces beside its socket, and leaves nothing") {
  const TempFolder folder;
  const std::string own = folder / "own";
  fs::create_directory(own);
  // It ends when its input does: when the test makes the file `end`.
  const std::string script = R"(until [ -e end ]; do sleep 0.05; done | "$@")";
  Process daemon({.words = {"/bin/sh", "-c", script, "sh", program("sandboxd"), "--private", "--socket",
                            own + "/socket", "--state-dir", folder / "state", "--set", "pool.warm=1"},
                  .folder = folder.path()});
  REQUIRE(eventually([&] { return daemon.out().contains("ready"); }));
  Client client(own + "/socket");
  client.call("file.write",
              {{"session", client.call("session.open")["session"]}, {"path", "mark"}, {"content", ""}});
  CHECK(find_all(own, "mark").size() == 1);
  folder.write("end", "");
  CHECK(daemon.wait().status == 0);
  CHECK(must(list_folder(folder.path())) == std::vector<std::string>{"end"});
}

TEST_CASE("a state_dir that cannot be made is named when a file is first needed") {
  const TempFolder folder;
  const Daemon daemon({.state_dir = folder.write("file", "") + "/state"});
  FileSession session(daemon);
  const Json error = session.write("a", "x")["error"];
  CHECK(error["code"] == "INTERNAL");
  CHECK_CONTAINS(error["message"].string(), "state_dir");
  CHECK(session.eval(R"(codeOf(() => fs.readFileSync("a")))") == "EIO");
}

}  // namespace sandboxd::test
