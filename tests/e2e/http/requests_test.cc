#include <csignal>

#include "tests/e2e/http/http_client.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

std::string chunked_head() {
  return head("POST", "/v1/execute", text("{}Transfer-Encoding: chunked\r\n", kBearer));
}

}  // namespace

TEST_CASE("a job over HTTP gets its outcome, with the status that its code has") {
  const HttpDaemon http;
  Reply reply = http.execute({.code = "(d) => { console.log('hi'); return d.length }", .data = "[1,\r\n 2]"});
  CHECK(reply.status == 200);
  CHECK(reply.headers["content-type"] == "application/json");
  CHECK(reply.json()["value"] == 2);
  CHECK(reply.json()["logs"][0]["message"] == "hi");

  const auto verdict = [&](const Job& job) {
    const Reply failed = http.execute(job);
    CHECK(!failed.headers.contains("retry-after"));
    return text("{} {}", failed.status, failed.code().string());
  };
  CHECK(verdict({"throw 1"}) == "422 RUNTIME");
  CHECK(verdict({.code = "for (;;);", .limits = {{"timeoutMs", 20}}}) == "422 TIMEOUT");
  CHECK(verdict({.code = "1", .more = R"("profile": "none")"}) == "404 NOT_FOUND");
  CHECK(http.ask(post("\xEF\xBB\xBF{\"code\": \"7\"}\r\n")).json()["value"] == 7);
}

TEST_CASE("a job over HTTP takes an environment and files, and gives files") {
  const HttpDaemon http;
  const Reply reply =
      http.execute({.code = R"(require("fs").appendFileSync("a", process.env.B + new Date(0).getHours()))",
                    .more = R"("env": {"B": "b"}, "timeZone": "Asia/Tokyo",
                  "files": {"a": "a"}, "collect": ["a"])"});
  CHECK(reply.json()["files"]["a"]["$bytes"] == "YWI5");
  CHECK(http.execute({.code = "1", .more = R"("files": {"../a": ""})"}).status == 403);
  CHECK(http.execute({.code = "1", .more = R"("locale": "x_y")"}).status == 400);
}

TEST_CASE("a full queue is 503 over HTTP and a tenant's cap is 429, each with Retry-After") {
  for (const auto& [setting, status] :
       {std::pair{"pool.queue_limit=1", 503}, std::pair{"fairness.tenant_max_queued=1", 429}}) {
    const HttpDaemon http({"pool.max_active=1", setting});
    const RunningJob running = start_job(http.daemon, sleeping_job());
    HttpClient queued(http.address);
    queued.send(post(Job{"1"}.params()));
    http.daemon.await_status("queuedCount", 1);
    Reply reply = http.execute({"2"});
    CHECK(reply.status == status);
    CHECK(reply.headers["retry-after"] == "1");
    CHECK(reply.json()["error"]["retryable"] == true);
  }
}

TEST_CASE("a body that is no job is 400, names its fault, and leaves the connection usable") {
  const HttpDaemon http;
  HttpClient client(http.address);
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "not JSON"},
      {R"({"code": )", "not JSON"},
      {"[1]", "JSON object"},
      {"{}", "code is required"},
      {R"({"code": "1", "limitz": {}})", "limitz"},
      {R"({"code": "1", "limits": {"memoryMb": 999999}})", "memoryMb"},
      {R"({"code": "1", "tools": ["a"]})", "tools is not available"},
      {R"({"code": "1", "stream": true})", "stream is not available"},
      {R"({"code": "1", "session": "s"})", "session is not available"}};
  for (const auto& [body, fault] : faults) {
    const Reply reply = client.ask(post(body));
    CHECK(reply.status == 400);
    CHECK_CONTAINS(reply.message(), fault);
  }
  CHECK(client.ask(post(Job{"1"}.params())).status == 200);
}

TEST_CASE("routes take their own methods, and HEAD has no body") {
  const HttpDaemon http;
  HttpClient client(http.address);
  CHECK(client.ask(head("GET", "/")).status == 404);
  Reply wrong = client.ask(head("GET", "/v1/execute", kBearer));
  CHECK(wrong.status == 405);
  CHECK(wrong.headers["allow"] == "POST");
  CHECK(client.ask(head("GET", "/livez?probe=1")).status == 200);
  CHECK(client.ask(head("GET", "http://localhost/healthz")).status == 200);
  client.send(head("HEAD", "/metrics", kBearer));
  CHECK(std::stoi(client.read_head().headers["content-length"]) > 1000);
  CHECK(client.ask(head("GET", "/livez")).json() == R"({"ok": true})"_json);
}

TEST_CASE("pipelined requests are answered in order, until one asks to close") {
  const HttpDaemon http;
  HttpClient client(http.address);
  client.send(post(Job{"new Promise((wake) => setTimeout(wake, 20, 1))"}.params()) + "\r\n" +
              post(Job{"2"}.params()) + head("GET", "/livez", "Connection: close\r\n") +
              post(Job{"3"}.params()));
  CHECK(client.read().json()["value"] == 1);
  CHECK(client.read().json()["value"] == 2);
  CHECK(client.read().headers["connection"] == "close");
  CHECK(client.ends());

  HttpClient old(http.address);
  CHECK(old.ask("GET /livez HTTP/1.0\r\n\r\n").status == 200);
  CHECK(old.ends());
}

TEST_CASE("a chunked body is read, however it is cut up") {
  const HttpDaemon http;
  HttpClient client(http.address);
  const std::string request =
      chunked_head() + "9;x=y\r\n{\"code\":\"\r\n5\r\n6*7\"}\r\n0\r\nX-Sum: 1\r\n\r\n";
  CHECK(client.ask(request).json()["value"] == 42);
  for (const char byte : request) {
    client.send({&byte, 1});
    // By the time that another connection has its answer, the daemon has read the byte.
    http.ask(head("GET", "/livez"));
  }
  CHECK(client.read().json()["value"] == 42);
}

TEST_CASE("Expect: 100-continue is answered before the body, and only for a request that may go on") {
  const HttpDaemon http({"input.max_request=1KB"});
  const std::string expecting = text("{}Expect: 100-Continue\r\n", kBearer);
  HttpClient client(http.address);
  CHECK(client.ask(announce(12, expecting)).status == 100);
  CHECK(client.ask(R"({"code":"5"})").json()["value"] == 5);
  CHECK(http.ask(announce(2000, expecting)).status == 413);
  CHECK(http.ask(announce(12, "Expect: 100-continue\r\n")).status == 401);
  CHECK(http.ask(announce(12, text("{}Expect: more\r\n", kBearer))).status == 417);
  CHECK(http.ask(announce(12, text("{}Content-Encoding: gzip\r\n", kBearer))).status == 415);
}

TEST_CASE("a request whose framing is in doubt is 400, and ends its connection") {
  const HttpDaemon http;
  const auto with = [](std::string_view headers) {
    return head("POST", "/v1/execute", text("{}{}", kBearer, headers)) + "0\r\n\r\n";
  };
  for (const std::string& request :
       {std::string("hello there\r\n\r\n"), with("Content-Length: -1\r\n"),
        with("Content-Length: 5\r\nContent-Length: 6\r\n"),
        with("Content-Length: 5\r\nTransfer-Encoding: chunked\r\n"),
        with("Transfer-Encoding: chunked\r\nContent-Length: 5\r\n"), with("Transfer-Encoding: gzip\r\n"),
        with(kBearer), chunked_head() + "zz\r\n"}) {
    INFO(request);
    HttpClient client(http.address);
    CHECK_CONTAINS(client.ask(request).message(), "not HTTP/1.1");
    CHECK(client.ends());
  }
}

TEST_CASE("HTTP/1.1 needs exactly one valid Host, and HTTP/1.0 at most one") {
  const HttpDaemon http;
  const auto status_of = [&](std::string_view version, std::string_view headers) {
    return HttpClient(http.address).ask(text("GET /livez HTTP/{}\r\n{}\r\n", version, headers)).status;
  };
  for (const char* headers : {"Host: a\r\nhost: a\r\n", "Host: a b\r\n", "Host: user@a\r\n"}) {
    CHECK(status_of("1.1", headers) == 400);
    CHECK(status_of("1.0", headers) == 400);
  }
  CHECK(status_of("1.1", "") == 400);
  CHECK(status_of("1.0", "") == 200);
  for (const char* headers : {"Host: [::1]:80\r\n", "Host: my_host.example\r\n", "Host:\r\n"})
    CHECK(status_of("1.1", headers) == 200);
}

TEST_CASE("megabytes of data go in over HTTP and come back whole") {
  const HttpDaemon http;
  const std::string data = '"' + repeated("aé", 1'000'000) + '"';
  const bool is_whole =
      http.execute({.code = "(d) => d", .data = data, .limits = no_hurry()}).body.contains(data);
  CHECK(is_whole);
}

TEST_CASE("an HTTP disconnect aborts the job, whatever was sent after it") {
  const HttpDaemon http;
  for (const int later_requests : {0, 20'000}) {
    HttpClient client(http.address);
    client.send(post(spinning_job().params()));
    const pid_t worker = http.daemon.await_workers("active", 1).front();
    client.send(repeated(head("GET", "/livez"), later_requests));
    client.close();
    CHECK(eventually([&] { return is_gone(worker); }));
  }
  CHECK(http.metric(R"(sandboxd_jobs_total{code="ABORTED",blame="user"})") == 2);
}

TEST_CASE("/healthz is 503 while the daemon drains, and /livez stays 200") {
  const HttpDaemon http;
  CHECK(http.ask(head("GET", "/healthz")).status == 200);
  http.daemon.connect().call("drain");
  CHECK(http.ask(head("GET", "/healthz")).status == 503);
  CHECK(http.ask(head("GET", "/livez")).status == 200);
  Reply refused = http.execute({"1"});
  CHECK(refused.code() == "UNAVAILABLE");
  CHECK(refused.headers["connection"] == "close");
  CHECK(http.metric("sandboxd_draining") == 1);
  http.daemon.connect().call("drain", {{"resume", true}});
  CHECK(http.ask(head("GET", "/healthz")).status == 200);
}

TEST_CASE("/healthz is 503 while no worker can start") {
  const TempFolder folder;
  const std::string worker = folder / "worker";
  REQUIRE(::symlink(program("sandboxd-worker").c_str(), worker.c_str()) == 0);
  const HttpDaemon http({"pool.worker_program=" + worker});
  REQUIRE(::rename(worker.c_str(), (folder / "away").c_str()) == 0);
  ::kill(static_cast<pid_t>(http.daemon.status()["templates"][0]["pid"].integer()), SIGKILL);
  CHECK(eventually([&] { return http.ask(head("GET", "/healthz")).status == 503; }));
  CHECK(http.metric("sandboxd_can_start_workers") == 0);
  REQUIRE(::rename((folder / "away").c_str(), worker.c_str()) == 0);
  CHECK(eventually([&] { return http.ask(head("GET", "/healthz")).status == 200; }));
}

TEST_CASE("a stopping daemon sends the whole of an HTTP answer before it exits") {
  HttpDaemon http;
  HttpClient client(http.address);
  client.send(
      post(Job{.code = "'x'.repeat(12e6)", .limits = {{"timeoutMs", 60'000}, {"maxResultBytes", 16'000'000}}}
               .params()));
  REQUIRE(eventually([&] { return client.has_input(); }));
  http.daemon.signal(SIGTERM);
  REQUIRE(http.daemon.eventually_logs("draining"));
  CHECK(client.read().body.size() > 12'000'000);
  CHECK(http.daemon.wait().status == 0);
}

}  // namespace sandboxd::test
