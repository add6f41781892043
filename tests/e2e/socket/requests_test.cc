#include <map>

#include "base/version.h"
#include "tests/support/cases.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

// The connection must serve on afterwards.
Json error_for(Client& client, std::string_view line, const Json& id) {
  client.send_line(line);
  const Json reply = client.next();
  CAPTURE(reply);
  CHECK(reply["jsonrpc"] == "2.0");
  CHECK(reply["id"] == id);
  CHECK(reply["result"].missing());
  CHECK(client.status()["version"] == version());
  return reply["error"];
}

}  // namespace

TEST_CASE("status describes the daemon, its pool and its confinement") {
  const Daemon daemon({.settings = {"pool.warm=3"}});
  daemon.await_status("warmCount", 3);
  const Json status = daemon.status();
  CHECK(status["version"] == version());
  CHECK(status["v8"].string().starts_with("14."));
  CHECK_CONTAINS(status["features"].str(), R"("sessions","workspaces")");
  CHECK(status["pid"] == daemon.pid());
  CHECK(status["activeCount"] == 0);
  CHECK(status["queuedCount"] == 0);
  CHECK(status["workers"].elements().size() == 3);
  CHECK(status["templates"].elements().size() == 1);
  CHECK(status["confinement"]["seccomp"] == true);
  CHECK(status["confinement"]["rlimits"] == true);
}

TEST_CASE("a malformed request gets the JSON-RPC error of its kind, and the connection lives on") {
  const Daemon daemon;
  Client client = daemon.connect();
  for (const char* line : {"hello", R"({"jsonrpc":"2.0","method":"status")", "{} {}", "\"\xff\""}) {
    INFO(std::string(line));
    CHECK(error_for(client, line, nullptr)["code"] == -32700);
  }
  for (const char* line : {"[]", R"([{"jsonrpc":"2.0","id":1,"method":"status"}])", "7", "{}",
                           R"({"jsonrpc":"2.0","id":{},"method":"status"})"}) {
    INFO(std::string(line));
    CHECK(error_for(client, line, nullptr)["code"] == -32600);
  }
  CHECK(error_for(client, R"({"jsonrpc":"1.0","id":"a","method":"status"})", "a")["code"] == -32600);
  CHECK(error_for(client, R"({"jsonrpc":"2.0","id":"a","method":5})", "a")["code"] == -32600);
  CHECK(error_for(client, request_line("a", "exec"), "a")["code"] == -32601);
}

TEST_CASE("a wrong parameter is -32602 and is named") {
  const Daemon daemon({.settings = {"ceilings.timeout=10s"}});
  Client client = daemon.connect();
  const std::map<std::string, std::string> field_at_fault{
      {"", "code"},
      {"{}", "code"},
      {"[]", "params"},
      {R"({"code": 5})", "code"},
      {R"({"code": "1", "dtaa": 1})", "dtaa"},
      {R"({"code": "1", "limits": 5})", "limits"},
      {R"({"code": "1", "limits": {"timeout": 5}})", "timeoutMs"},
      {R"({"code": "1", "limits": {"timeoutMs": 10001}})", "timeoutMs"},
      {R"({"code": "1", "limits": {"timeoutMs": "5"}})", "timeoutMs"},
      {R"({"code": "1", "limits": {"timeoutMs": 0}})", "timeoutMs"},
      {R"({"code": "1", "limits": {"memoryMb": -1}})", "memoryMb"},
      {R"({"code": "1", "limits": {"memoryMb": 1e999}})", "memoryMb"},
  };
  for (const auto& [params, field] : field_at_fault) {
    const Json error = error_for(client, request_line("a", "execute", params), "a");
    CHECK(error["code"] == -32602);
    CHECK_CONTAINS(error["message"].string(), field);
  }
  CHECK(error_for(client, request_line("a", "cancel", "{}"), "a")["code"] == -32602);
  CHECK(error_for(client, request_line("a", "status", R"({"x": 1})"), "a")["code"] == -32602);
  check_outcome(client.execute({"() => 1", "", {{"timeoutMs", 10'000}}}), {"1"});
}

TEST_CASE("a line may be as long as the limit, and a longer one is refused before it ends") {
  const Daemon daemon({.settings = {"input.max_request=4KB"}});
  Client client = daemon.connect();
  std::string line = request_line("a", "status");
  line.insert(1, 4096 - line.size(), ' ');
  client.send_line(line);
  CHECK(client.result("a")["pid"] == daemon.pid());

  client.send_line(' ' + line);
  CHECK(client.next()["error"]["code"] == -32600);

  Client endless = daemon.connect();
  endless.send(R"({"data":")" + std::string(100'000, 'x'));
  CHECK(endless.next()["error"]["code"] == -32600);
  check_serves(daemon);
}

TEST_CASE("requests are read with CRLF, blank lines, any order of members, and a byte at a time") {
  const Daemon daemon;
  Client client = daemon.connect();
  const std::string line =
      R"( { "params": {"data": "é", "c\u006fde": "d => d"}, "method": "execute", "id": 1, "jsonrpc": "2.0" } )";
  for (const char byte : "\r\n\n \t\n" + line + "\r\n") client.send({&byte, 1});
  CHECK(client.next()["result"]["value"] == "é");

  client.send_line(
      "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"execute\",\"params\":{\"code\":\"d => "
      "d\",\"data\":[1,\r2]}}");
  CHECK(client.next()["result"]["value"] == "[1, 2]"_json);
}

TEST_CASE("an id comes back as it was written") {
  const Daemon daemon;
  Client client = daemon.connect();
  for (const std::string id : {"0", "-1.5", "9007199254740993", R"("")", R"("a\"é")"}) {
    client.send_line(R"({"jsonrpc":"2.0","method":"execute","params":{"code":"() => 1"},"id":)" + id + '}');
    CHECK_CONTAINS(client.next_line().value(), "\"id\":" + id);
  }
}

TEST_CASE("an id that is in flight is refused, on that connection alone and only until it is answered") {
  const Daemon daemon({.settings = {"pool.warm=1"}});
  RunningJob first = hold_job(daemon, {"() => 'first'", "", no_hurry()});
  const std::string again = request_line(first.id, "execute", Job{"() => 'again'"}.params());
  CHECK(error_for(first.client, again, first.id)["code"] == -32600);
  check_serves(daemon);

  first.release();
  CHECK(first.outcome()["value"] == "first");
  first.client.send_line(again);
  CHECK(first.outcome()["value"] == "again");
}

TEST_CASE("an execute without an id never runs") {
  const Daemon daemon;
  Client client = daemon.connect();
  client.send_line(R"({"jsonrpc":"2.0","method":"execute","params":)" + sleeping_job().params() + '}');
  const Json status = client.status();
  CHECK(status["activeCount"] == 0);
  CHECK(status["queuedCount"] == 0);
}

}  // namespace sandboxd::test
