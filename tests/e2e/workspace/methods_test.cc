#include "base/os/files.h"
#include "tests/e2e/workspace/files.h"

namespace sandboxd::test {

TEST_CASE("a client writes, reads, lists and deletes the files that scripts see") {
  const Daemon daemon;
  FileSession session(daemon);
  CHECK(session.client.call("file.list", {{"session", session.id}})["entries"] == "[]"_json);
  CHECK(session.write("in/deep/é.txt", "héllo")["size"] == 6);
  CHECK(session.file("write", "in/deep/é.txt", R"("content": {"$bytes": "AP8="}, "append": true)")["size"] ==
        8);
  CHECK(session.eval(R"(fs.writeFileSync("in/z", "abc"); fs.readFileSync("in/deep/é.txt", "hex"))") ==
        "68c3a96c6c6f00ff");
  CHECK(session.file("read", "in/z")["content"] == R"({"$bytes": "YWJj"})"_json);
  CHECK(session.file("read", "in/z", R"("offset": 1, "length": 1)")["content"]["$bytes"] == "Yg==");
  CHECK(session.file("read", "in/z", R"("offset": 9)")["content"]["$bytes"] == "");

  const Json entries = session.file("list", "in")["entries"];
  CHECK(entries.elements().size() == 2);
  CHECK(entries[0]["name"] == "deep");
  CHECK(entries[0]["type"] == "directory");
  CHECK(entries[1]["size"] == 3);
  CHECK(entries[1]["modifiedMs"].number() > 1e12);

  CHECK(session.file("delete", "in/z")["deleted"] == true);
  CHECK(session.file("delete", "in/z")["deleted"] == false);
  CHECK(session.code_of("read", "in/z") == "NOT_FOUND");
  CHECK(session.code_of("list", "none") == "NOT_FOUND");
  CHECK(session.code_of("delete", "in") == "FORBIDDEN");
  CHECK(session.file("delete", "in", R"("recursive": true)")["deleted"] == true);
  CHECK(session.file("list", ".")["entries"] == "[]"_json);
}

TEST_CASE("a malformed file request names its field and changes nothing") {
  const Daemon daemon;
  FileSession session(daemon);
  session.write("a", "old");
  const auto fault = [&](const char* method, std::string_view more) {
    const Json error =
        session.client.response(session.client.request(method, session.params("a", more)))["error"];
    CHECK(error["code"] == -32602);
    return error["message"].string();
  };
  for (const char* more : {"", R"("content": 1)", R"("content": null)", R"("content": {"$bytes": "a b"})",
                           R"("content": {"a": 1})"}) {
    CHECK_CONTAINS(fault("file.write", more), "content");
  }
  CHECK_CONTAINS(fault("file.write", R"("content": "", "apend": true)"), "append");
  CHECK_CONTAINS(fault("file.read", R"("offset": -1)"), "offset");
  CHECK(session.code_of("write", std::string("a\0b", 3)) == "FORBIDDEN");
  CHECK(session.eval(R"(fs.readFileSync("a", "utf8"))") == "old");
}

TEST_CASE("a workspace is its own session's, and its owner's") {
  const Daemon daemon;
  FileSession session(daemon, {{"tenant", "a"}});
  session.write("secret", "x");
  CHECK(FileSession(daemon).code_of("read", "secret") == "NOT_FOUND");
  CHECK(session.code_of("read", "secret", R"("tenant": "b")") == "SESSION_NOT_FOUND");
  CHECK(session.code_of("read", "secret", R"("tenant": "a")") == "ok");
}

TEST_CASE("pipelined writes land in order, before a job that follows them") {
  const Daemon daemon;
  FileSession session(daemon);
  std::string expected;
  for (int count = 0; count < 200; ++count) {
    expected += text("{},", count);
    session.client.request("file.write",
                           session.params("log", text(R"("content": "{},", "append": true)", count)));
  }
  CHECK(session.eval(R"(fs.readFileSync("log", "utf8"))") == expected);
}

TEST_CASE("reads that a client pipelines and does not take are held back, and hold up nobody else") {
  constexpr int kReads = 24;
  const Daemon daemon({.settings = {"socket.max_buffered=8MB"}});
  FileSession session(daemon);
  session.eval(R"(fs.writeFileSync("big", new Uint8Array(3 * 2 ** 20)))");
  Client slow = daemon.connect();
  std::string lines;
  for (int id = 0; id < kReads; ++id) lines += request_line(id, "file.read", session.params("big")) + '\n';
  must(write_all(slow.descriptor(), lines));
  for (int count = 0; count < kReads; ++count) CHECK(session.code_of("write", "other") == "ok");
  for (int id = 0; id < kReads; ++id) CHECK(slow.next_line().value_or("").size() > 4 * kMiB);
}

TEST_CASE("file requests past pool.queue_size are refused, and those before them are done") {
  const Daemon daemon({.settings = {"pool.queue_size=8KB"}});
  FileSession session(daemon);
  std::string lines;
  for (int id = 100; id < 120; ++id)
    lines += request_line(id, "file.write", session.params(std::to_string(id), R"("content": "")")) + '\n';
  session.client.send(lines);
  // A write may finish, and make room, while the later requests are still being read.
  int refused = 0;
  for (int id = 100; id < 120; ++id) {
    const Json result = session.client.result(id);
    if (id >= 103 && result["error"]["code"] == "QUEUE_FULL") {
      ++refused;
    } else {
      CHECK(result["ok"] == true);
    }
  }
  CHECK(refused > 0);
  CHECK(session.write("larger than the queue", repeated("x", 20'000))["size"] == 20'000);
}

TEST_CASE("a write past a quota is refused, and leaves the old content") {
  const Daemon daemon({.settings = {"workspace.max_size=10B", "workspace.max_files=2"}});
  FileSession session(daemon);
  CHECK(session.write("a", "0123456789")["size"] == 10);
  const Json error = session.write("a", "0123456789+")["error"];
  CHECK(error["code"] == "QUOTA_EXCEEDED");
  CHECK_CONTAINS(error["message"].string(), "workspace.max_size");
  CHECK_CONTAINS(session.write("b/c", "")["error"]["message"].string(), "workspace.max_files");
  CHECK(session.eval(R"([codeOf(() => fs.appendFileSync("a", "+")), codeOf(() => fs.copyFileSync("a", "b")),
                         fs.readFileSync("a", "utf8"), fs.readdirSync(".")])") ==
        R"(["EDQUOT", "EDQUOT", "0123456789", ["a"]])"_json);
}

TEST_CASE("a write that the kernel cuts short is INTERNAL, and leaves the old content") {
  // 2,048 blocks are 1 MiB.
  const Daemon daemon({.launcher = {"/bin/sh", "-c", R"(ulimit -f 2048 && exec "$@")", "sh"}});
  FileSession session(daemon);
  session.write("a", "old");
  CHECK(session.write("a", repeated("x", 3 * kMiB))["error"]["code"] == "INTERNAL");
  CHECK(session.eval(R"(const big = new Uint8Array(3 * 2 ** 20);
    [codeOf(() => fs.appendFileSync("a", big)), codeOf(() => fs.appendFileSync("b", big)),
     fs.readFileSync("a", "utf8"), fs.readdirSync(".")])") == R"(["EFBIG", "EFBIG", "old", ["a"]])"_json);
  CHECK(daemon.eventually_logs("a file operation failed"));
}

}  // namespace sandboxd::test
