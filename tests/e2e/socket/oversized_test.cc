#include "base/units.h"
#include "tests/e2e/http/http_client.h"
#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

// A refusal is quick if it comes when little more than the limit has been sent, whatever would follow.
namespace sandboxd::test {
namespace {

constexpr std::int64_t kIdleSupervisorBytes = 24 * kMiB;

std::string mebibyte_of(std::string_view piece) {
  return repeated(piece, kMiB / piece.size());
}

}  // namespace

TEST_CASE("a line of any shape is refused as it passes the limit, and the rest of it is not kept") {
  const Daemon daemon({.settings = {"input.max_request=1MB"}});
  Client client = daemon.connect();
  const std::string start = R"({"jsonrpc":"2.0","id":"long","method":"execute","params":{"data":)";
  for (const auto& [opening, piece] : std::vector<std::pair<std::string, std::string>>{
           {"\"", "x"}, {"", "["}, {"", "1"}, {"", " "}, {"0", R"(,"a":1)"}, {"", "\xFF"}}) {
    CAPTURE(piece);
    const std::string filling = mebibyte_of(piece);
    client.send(text("{}{}{}", start, opening, filling));
    CHECK_CONTAINS(client.response("long")["error"]["message"].string(), "input.max_request");
    for (int count = 0; count < 48; ++count) client.send(filling);
    client.send("\n");
    check_outcome(client.execute({"1"}), {"1"});
  }
  check_peak_memory_below(daemon.pid(), kIdleSupervisorBytes);
}

TEST_CASE("a tool's answer that passes the limit fails that call, and is not kept") {
  const Daemon daemon({.settings = {"input.max_request=1MB"}});
  Client client = daemon.connect();
  const int job = client.start({"await tools.big()", "", no_hurry(), R"("tools": ["big"])"});
  const std::string filling = mebibyte_of("x");
  client.send(
      text(R"({{"jsonrpc":"2.0","id":{},"result":"{})", client.incoming("tool")["id"].str(), filling));
  check_outcome(client.result(job), {.error = "RUNTIME", .message_has = "input.max_request"});
  for (int count = 0; count < 48; ++count) client.send(filling);
  check_peak_memory_below(daemon.pid(), kIdleSupervisorBytes);
}

TEST_CASE("an HTTP body is refused as it passes the limit, and the rest of it is not kept") {
  const HttpDaemon http({"input.max_request=1MB"});
  const std::string chunk = text("{:x}\r\n{}\r\n", kMiB, mebibyte_of("["));
  for (const std::string& start :
       {announce(kGiB), head("POST", "/v1/execute", text("{}Transfer-Encoding: chunked\r\n", kBearer)) +
                            repeated(chunk, 2)}) {
    HttpClient client(http.address);
    CHECK(client.ask(start).status == 413);
    for (int count = 0; count < 48; ++count) client.send(chunk);
  }
  check_peak_memory_below(http.daemon.pid(), kIdleSupervisorBytes);
}

TEST_CASE("what fits in a line but passes another limit is refused without being taken apart") {
  constexpr std::size_t kBytes = 7 * kMiB;
  const Daemon daemon;
  Client client = daemon.connect();
  check_outcome(client.execute({repeated("1", kBytes)}), {.error = "INVALID_CODE"});
  check_outcome(client.execute({"1", repeated("[", kBytes / 2) + repeated("]", kBytes / 2)}),
                {.error = "INVALID_DATA"});
  const std::string members = repeated(R"("":0,)", kBytes / 5) + R"("":0)";
  for (const std::string& more :
       {members, R"("limits":{)" + members + "}", R"("tools":[)" + repeated("0,", kBytes / 2) + "0]"}) {
    CHECK(client.response(client.start({.code = "1", .more = more}))["error"]["code"] == -32602);
  }
  check_peak_memory_below(daemon.pid(), kIdleSupervisorBytes + 2 * kBytes);
}

TEST_CASE("unfinished lines on many connections hold no more than socket.max_buffered") {
  const Daemon daemon({.settings = {"socket.max_buffered=4MB"}});
  const std::string unfinished = '"' + mebibyte_of("x");
  std::vector<Client> crowd;
  for (int count = 0; count < 64; ++count) crowd.emplace_back(daemon.connect()).send(unfinished);
  CHECK(daemon.eventually_logs("socket.max_buffered"));
  check_serves(daemon);
  check_peak_memory_below(daemon.pid(), kIdleSupervisorBytes + 8 * kMiB);
}

TEST_CASE("memory grows in step with the data, from 1 MB to 50 MB") {
  const Daemon daemon({.settings = {"pool.memory_budget=1GB"}});
  const Json limits{{"timeoutMs", 60'000}, {"cpuMs", 60'000}, {"memoryMb", 512}};
  const std::string row = R"({"id":12345,"region":"north","amount":1234.5,"note":"some text"},)";
  for (const std::int64_t megabytes : {1, 10, 50}) {
    CAPTURE(megabytes);
    const std::size_t rows = megabytes * kMiB / row.size();
    const Json outcome = daemon.execute({"data.length", '[' + repeated(row, rows) + "0]", limits});
    CHECK(outcome["value"] == rows + 1);
    CHECK(outcome["stats"]["peakMemoryMb"].integer() < 16 + 6 * megabytes);
    check_peak_memory_below(daemon.pid(), kIdleSupervisorBytes + 2 * megabytes * kMiB);
  }
}

TEST_CASE("the memory of large jobs is given back once they have ended") {
  SKIP_UNLESS(!is_sanitized(), "a sanitizer holds on to what is freed");
  const Daemon daemon;
  const Job large{"data.length", '"' + std::string(12 * kMiB, 'x') + '"', no_hurry()};
  for (int job = 0; job < 3; ++job) CHECK(daemon.execute(large)["value"] == 12 * kMiB);
  CHECK(eventually(
      [&] { return must(parse_size(proc_field(daemon.pid(), "status", "RssAnon:"))) < 6 * kMiB; }));
}

}  // namespace sandboxd::test
