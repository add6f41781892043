#include "base/os/files.h"
#include "tests/e2e/workspace/files.h"

namespace sandboxd::test {

TEST_CASE(
    "a persistent workspace is shared by sessions, follows changes from outside, and outlives the daemon") {
  const TempFolder folder;
  folder.write("given.txt", "given");
  {
    const Daemon daemon({.settings = shared_workspace(folder.path())});
    FileSession first(daemon, in_shared());
    FileSession second(daemon, in_shared());
    const Job appends{R"(for (let n = 0; n < 20; n++) require("fs").appendFileSync("log", "ab"))",
                      "",
                      {{"timeoutMs", 60'000}}};
    const int job = first.client.start(first.in(appends));
    check_outcome(second.run(appends), {"null"});
    check_outcome(first.client.result(job), {"null"});
    first.client.call("session.close", {{"session", first.id}});
    folder.write("given.txt", "changed");
    CHECK(second.eval(R"(fs.readFileSync("given.txt", "utf8"))") == "changed");
  }
  CHECK(read_file(folder / "log") == repeated("ab", 40));
  CHECK(must(list_folder(folder.path())).size() == 2);
}

TEST_CASE("a persistent workspace is read-only unless it is marked writable") {
  const TempFolder folder;
  folder.write("d/a", "old");
  auto settings = shared_workspace(folder.path());
  settings.pop_back();
  const Daemon daemon({.settings = settings});
  FileSession session(daemon, in_shared());
  CHECK(session.eval(R"([...new Set([
    () => fs.writeFileSync("d/a", ""), () => fs.appendFileSync("d/a", "x"), () => fs.copyFileSync("d/a", "b"),
    () => fs.mkdirSync("e"), () => fs.mkdirSync("e/f", { recursive: true }), () => fs.renameSync("d", "e"),
    () => fs.unlinkSync("d/a"), () => fs.rmdirSync("d"), () => fs.rmSync("d", { recursive: true }),
    () => fs.accessSync("d/a", fs.constants.W_OK)].map(codeOf))])") == R"(["EROFS"])"_json);
  CHECK(session.code_of("write", "b") == "FORBIDDEN");
  CHECK(session.code_of("delete", "d/a") == "FORBIDDEN");
  CHECK(session.eval(R"(fs.readFileSync("d/a", "utf8"))") == "old");
}

TEST_CASE("a persistent workspace that is unknown, missing or another user's is refused at session.open") {
  const TempFolder folder;
  const Daemon daemon(
      {.settings = shared_workspace(folder / "missing", {"workspaces.theirs.path=" + folder.path(),
                                                         "workspaces.theirs.users=[54399]"})});
  Client client = daemon.connect();
  const auto check_refused = [&](const char* name, const char* code, const std::string& part) {
    const Json error = client.call("session.open", {{"workspace", name}})["error"];
    CHECK(error["code"] == code);
    CHECK_CONTAINS(error["message"].string(), part);
  };
  check_refused("other", "NOT_FOUND", "\"other\"");
  check_refused("", "NOT_FOUND", "\"\"");
  check_refused("shared", "NOT_FOUND", folder / "missing");
  check_refused("theirs", "FORBIDDEN", "workspaces.theirs.users");
  CHECK(client.call("sessions")["sessions"] == "[]"_json);
  CHECK(!exists(folder / "missing"));
}

TEST_CASE("the daemon's own permissions bound a persistent workspace") {
  namespace fs = std::filesystem;
  const TempFolder folder;
  fs::permissions(folder.write("open/locked", "old"), fs::perms(0444));
  fs::permissions(folder / "open", fs::perms::all);
  const Daemon daemon({.settings = shared_workspace(folder / "open"),
                       .user = is_root() ? std::optional(kOrdinaryUser) : std::nullopt});
  CHECK(FileSession(daemon, in_shared()).code_of("write", "locked") == "FORBIDDEN");
  CHECK(read_file(folder / "open/locked") == "old");

  fs::permissions(folder / "open", fs::perms::none);
  const Json error = daemon.connect().call("session.open", in_shared())["error"];
  fs::permissions(folder / "open", fs::perms::all);
  CHECK(error["code"] == "FORBIDDEN");
  CHECK_CONTAINS(error["message"].string(), "cannot be read: Permission denied");
}

TEST_CASE("an open session follows a reload of its persistent workspace") {
  const TempFolder folder;
  folder.write("one/a", "");
  folder.write("two/b", "");
  const auto configure = [&](const char* path, uid_t user, const char* more) {
    return folder.write(
        "a.toml", text("[workspaces.shared]\npath = '{}'\nusers = [{}]\n{}", folder / path, user, more));
  };
  const Daemon daemon({.arguments = {"--config", configure("one", ::geteuid(), "")}});
  FileSession session(daemon, in_shared());
  CHECK(session.code_of("write", "c") == "FORBIDDEN");

  configure("two", ::geteuid(), "writable = true\nmax_files = 2");
  session.client.call("reload");
  CHECK(session.code_of("write", "c") == "ok");
  CHECK(exists(folder / "two/c"));
  CHECK(session.code_of("write", "d") == "QUOTA_EXCEEDED");

  configure("two", 54399, "");
  session.client.call("reload");
  CHECK(session.code_of("read", "b") == "FORBIDDEN");
  CHECK(session.eval(R"(codeOf(() => fs.readFileSync("b")))") == "EACCES");
}

}  // namespace sandboxd::test
