#include <sys/stat.h>

#include <csignal>

#include "base/os/files.h"
#include "tests/e2e/http/http_client.h"

namespace sandboxd::test {
namespace {

using namespace std::string_literals;

int status_with(const HttpDaemon& http, std::string_view authorization) {
  return http.ask(post(Job{"1"}.params(), text("Authorization: {}\r\n", authorization))).status;
}

std::string refusal_of(std::vector<std::string> settings) {
  const Finished finished = Daemon::run_to_end({.settings = std::move(settings)});
  CHECK(finished.status != 0);
  return finished.err;
}

}  // namespace

TEST_CASE("only the whole token runs a job, and the metrics token only reads metrics") {
  const HttpDaemon http;
  for (const char* wrong : {"", "Bearer", "Bearer job-toke", "Bearer job-tokenj", "Bearer job-tokenjob-token",
                            "Bearer Job-token", "Basic job-token", "job-token", "Bearer metrics-token"}) {
    INFO(wrong);
    CHECK(status_with(http, wrong) == 401);
  }
  CHECK(http.daemon.connect().call("stats")["total"]["jobs"] == 0);
  CHECK(status_with(http, "bearer  job-token") == 200);
  CHECK(http.ask(head("GET", "/metrics")).headers["www-authenticate"].starts_with("Bearer"));
  CHECK(http.ask(head("GET", "/metrics", kMetricsBearer)).status == 200);
  CHECK(!http.daemon.log().contains("job-token"));
}

TEST_CASE("each request on a connection needs its own token") {
  const HttpDaemon http;
  HttpClient client(http.address);
  CHECK(client.ask(post(Job{"1"}.params())).status == 200);
  CHECK(client.ask(post(Job{"1"}.params(), "")).status == 401);
}

TEST_CASE("a caller without a token is refused before its body, which is never taken for a request") {
  const HttpDaemon http;
  CHECK(http.ask(announce(1000, "")).status == 401);
  HttpClient client(http.address);
  CHECK(client.ask(post(repeated(head("GET", "/livez"), 200'000), "")).status == 401);
  CHECK(client.ends());
}

TEST_CASE("a token file is read however it was saved, and may hold several tokens") {
  const HttpDaemon http;
  for (const std::string& content : {"abc"s, "abc\r\n"s,
                                     "\xEF\xBB\xBF"
                                     "abc\r\n"s,
                                     "\n  abc \t\n\n"s, "old\nabc\n"s,
                                     "\xFF\xFE"
                                     "a\0b\0c\0\r\0\n\0"s,
                                     "\xFE\xFF\0a\0b\0c"s}) {
    http.files.write("token", content);
    REQUIRE(http.daemon.connect().call("reload")["ok"] == true);
    CHECK(status_with(http, "Bearer abc") == 200);
  }
}

TEST_CASE("a reload replaces the tokens, and a bad one keeps them") {
  HttpDaemon http;
  http.files.write("token", "second\n");
  http.daemon.signal(SIGHUP);
  REQUIRE(http.daemon.eventually_logs("reloaded"));
  CHECK(status_with(http, "Bearer job-token") == 401);
  const auto check_refused = [&](std::string_view reason) {
    CHECK_CONTAINS(http.daemon.connect().call("reload")["error"]["message"].string(), reason);
    CHECK(status_with(http, "Bearer second") == 200);
  };
  http.files.write("token", "\r\n");
  check_refused("holds no token");
  http.files.write("token", "third\nsecret words\n");
  check_refused("one token a line");
  CHECK(status_with(http, "Bearer third") == 401);
  CHECK(!http.daemon.log().contains("secret words"));
  ::unlink((http.files / "token").c_str());
  check_refused("No such file");
  ::mkfifo((http.files / "token").c_str(), 0600);
  check_refused("holds no token");
}

TEST_CASE("the daemon does not start with an HTTP address that it cannot use, or without a token") {
  const HttpDaemon http;
  const std::string token = "http.token_file=" + http.files / "token";
  CHECK_CONTAINS(refusal_of({"http.listen=127.0.0.1:0"}), "http.token_file is not");
  CHECK_CONTAINS(refusal_of({"http.listen=" + http.address, token}), "Address already in use");
  for (const char* address : {"8080", ":8080", "127.0.0.1", "::1:8080", "[::1]", "http://127.0.0.1:80"})
    CHECK_CONTAINS(refusal_of({"http.listen="s + address, token}), "is not HOST:PORT");
  CHECK_CONTAINS(refusal_of({"http.listen=127.0.0.1:65536", token}), "from 0 to 65535");
}

TEST_CASE("HTTP is off unless it is asked for, and may serve metrics alone") {
  CHECK(Daemon().status()["http"] == nullptr);
  const HttpDaemon http({"http.token_file="});
  CHECK(http.ask(head("GET", "/metrics", kMetricsBearer)).status == 200);
  CHECK(status_with(http, "Bearer metrics-token") == 401);
}

TEST_CASE("HTTP listens on IPv6") {
  SKIP_UNLESS(read_file("/proc/net/if_inet6").value_or("").contains(" lo\n"),
              "this host has no IPv6 loopback");
  const HttpDaemon http({"http.listen=[::1]:0"});
  CHECK(http.address.starts_with("[::1]:"));
  CHECK(http.execute({"1"}).status == 200);
}

}  // namespace sandboxd::test
