#include "tests/e2e/http/http_client.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

// Its answer is more than the kernel's buffers hold.
std::string large_answer() {
  return post(
      Job{.code = "'x'.repeat(12e6)", .limits = {{"timeoutMs", 60'000}, {"maxResultBytes", 16'000'000}}}
          .params());
}

// Sends a byte now and then, until there is an answer.
Reply trickle(HttpClient& client) {
  REQUIRE(eventually([&] {
    client.send(" ");
    return client.has_input();
  }));
  return client.read();
}

}  // namespace

TEST_CASE("an HTTP body may be as large as input.max_request, and no larger") {
  const HttpDaemon http({"input.max_request=1KB"});
  const auto body = [](std::size_t size) { return R"({"code":"1"})" + std::string(size - 12, ' '); };
  const auto chunked = [&](std::size_t size) {
    return head("POST", "/v1/execute", text("{}Transfer-Encoding: chunked\r\n", kBearer)) +
           text("{:x}\r\n{}\r\n", size, body(size));
  };
  CHECK(http.ask(post(body(1024))).status == 200);
  CHECK(http.ask(chunked(1024) + "0\r\n\r\n").status == 200);
  CHECK_CONTAINS(http.ask(announce(1025)).message(), "input.max_request");
  CHECK(http.ask(chunked(1025)).status == 413);
  // A client that reads only once it has sent everything still hears why.
  CHECK(http.ask(post(body(20'000'000))).status == 413);
}

TEST_CASE("headers, chunk headers and trailers are held to http.max_headers") {
  const HttpDaemon http({"http.max_headers=1KB"});
  const auto of_size = [](std::size_t size) {
    return head("GET", "/livez",
                "X: " + std::string(size - head("GET", "/livez", "X: \r\n").size(), 'x') + "\r\n");
  };
  CHECK(http.ask(of_size(1024)).status == 200);
  CHECK(http.ask(of_size(1025)).status == 431);
  const std::string chunked = head("POST", "/v1/execute", text("{}Transfer-Encoding: chunked\r\n", kBearer));
  for (const std::string& endless :
       {"GET /" + repeated("x", 2000), "GET / HTTP/1.1\r\n" + repeated("A: b\r\n", 400),
        chunked + "1;" + repeated("x", 2000), chunked + "0\r\n" + repeated("A: b\r\n", 400)}) {
    CHECK_CONTAINS(http.ask(endless).message(), "http.max_headers");
  }
}

TEST_CASE("a peer that is silent, or trickles its headers, is cut off at http.header_timeout") {
  const HttpDaemon http({"http.header_timeout=500ms"});
  HttpClient silent(http.address);
  HttpClient slow(http.address);
  slow.send("GET /livez HTTP/1.1\r\nX: ");
  CHECK_CONTAINS(trickle(slow).message(), "http.header_timeout");
  CHECK(silent.ends());
  // Neither has closed its end. The one that is left is the scrape's.
  CHECK(http.metric_becomes("sandboxd_http_connections", 1));
}

TEST_CASE("a peer that trickles its body, or does not read, is cut off at http.transfer_timeout") {
  const HttpDaemon http({"http.transfer_timeout=300ms"});
  HttpClient slow(http.address);
  slow.send(announce(1'000'000));
  CHECK_CONTAINS(trickle(slow).message(), "http.transfer_timeout");
  slow.close();

  HttpClient deaf(http.address);
  deaf.send(large_answer());
  REQUIRE(eventually([&] { return deaf.has_input(); }));
  CHECK(http.metric_becomes("sandboxd_http_buffered_bytes", 0));
  CHECK(deaf.read().status == 0);
}

TEST_CASE("an idle connection is closed, but a job may outlast every HTTP timeout") {
  const HttpDaemon http(
      {"http.idle_timeout=50ms", "http.header_timeout=500ms", "http.transfer_timeout=500ms"});
  HttpClient client(http.address);
  CHECK(client
            .ask(post(
                Job{.code = "new Promise((wake) => setTimeout(wake, 700))", .limits = no_hurry()}.params()))
            .status == 200);
  CHECK(client.ends());
}

TEST_CASE("at http.max_connections a stranger makes room first, then an idle caller, and never a job") {
  const HttpDaemon http({"http.max_connections=2", "http.header_timeout=5m"});
  HttpClient known(http.address);
  REQUIRE(known.ask(post(Job{"1"}.params())).status == 200);
  HttpClient stranger(http.address);
  HttpClient first(http.address);
  first.send(post(sleeping_job().params()));
  CHECK(stranger.ends());
  http.daemon.await_status("activeCount", 1);
  HttpClient second(http.address);
  second.send(post(sleeping_job().params()));
  CHECK(known.ends());
  http.daemon.await_status("activeCount", 2);

  CHECK_CONTAINS(http.ask(post(Job{"1"}.params())).message(), "http.max_connections");
  CHECK(http.ask(head("GET", "/livez")).status == 200);
  CHECK(http.daemon.status()["activeCount"] == 2);
}

TEST_CASE("past http.max_buffered, the connection that holds the most goes") {
  const HttpDaemon http({"http.max_buffered=1MB"});
  HttpClient small(http.address);
  small.send(announce(12) + R"({"code")");
  const Reply refused = http.ask(announce(4'000'000) + std::string(2'000'000, ' '));
  CHECK(refused.status == 503);
  CHECK_CONTAINS(refused.message(), "http.max_buffered");

  HttpClient deaf(http.address);
  deaf.send(large_answer());
  REQUIRE(eventually([&] { return deaf.has_input(); }));
  CHECK(http.metric_becomes("sandboxd_http_buffered_bytes", 7));
  CHECK(small.ask(R"(:"4"})").json()["value"] == 4);
}

}  // namespace sandboxd::test
