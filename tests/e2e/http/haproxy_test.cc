#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "tests/e2e/http/http_client.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

constexpr const char* kNoHaproxy = "haproxy is not installed; Debian has it in the package haproxy";

// Holds a free port that HAProxy can bind too, since it also sets SO_REUSEPORT.
std::string reserve_port(const Descriptor& socket) {
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEPORT, &on, sizeof on);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return text("127.0.0.1:{}", ntohs(address.sin_port));
}

// HAProxy with the configuration that is shipped, in front of two daemons.
struct Cluster {
  explicit Cluster(const std::string& haproxy)
      : proxy({.words = {haproxy, "-db", "-f", packaged("haproxy/haproxy.cfg")},
               .environment = {"SANDBOXD_BIND=" + address, "SANDBOXD_A=" + a.address,
                               "SANDBOXD_B=" + b.address}}) {
    const bool is_up =
        eventually([&] { return !proxy.running() || ask(head("GET", "/healthz")).status == 200; });
    REQUIRE_MESSAGE((is_up && proxy.running()), proxy.err());
  }

  Reply ask(std::string_view request) const { return HttpClient(address).ask(request); }

  // Without cgroups, a daemon that is killed leaves nothing behind.
  HttpDaemon a{{"confinement.cgroups=off", "log.level=warning"}};
  HttpDaemon b{{"confinement.cgroups=off", "log.level=warning"}};
  Descriptor port{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string address = reserve_port(port);
  Process proxy;
};

std::int64_t jobs_done(const HttpDaemon& http) {
  const Json count = http.daemon.connect().call("stats")["total"]["outcomes"]["OK"];
  return count.missing() ? 0 : count.integer();
}

// A few clients that each send one job after another, and retry as docs/scaling.md says.
class Load {
 public:
  explicit Load(const std::string& address) {
    for (int client = 0; client < 4; ++client) {
      clients_.emplace_back([this, address](const std::stop_token& stop) {
        while (!stop.stop_requested() && sent < kMostJobs) answered += sees_through(address, ++sent) ? 1 : 0;
      });
    }
  }

  void stop() { clients_.clear(); }

  // Makes every other job too large for HAProxy to send again.
  std::atomic<bool> sends_large_jobs = false;
  std::atomic<int> sent = 0;
  std::atomic<int> answered = 0;
  std::atomic<int> retries = 0;

 private:
  static constexpr int kMostJobs = 20'000;

  bool sees_through(const std::string& address, int number) {
    const bool is_large = sends_large_jobs && number % 2 == 1;
    const Job job{.code = "(n) => new Promise((wake) => setTimeout(wake, 10, 2 * n))",
                  .data = std::to_string(number) + std::string(is_large ? 100'000 : 0, ' '),
                  .limits = no_hurry()};
    Reply reply;
    const bool is_settled = eventually([&] {
      reply = HttpClient(address).ask(post(job.params()));
      const bool is_final = reply.status != 0 && reply.json()["error"]["retryable"] != true;
      retries += is_final ? 0 : 1;
      return is_final;
    });
    return is_settled && reply.json()["value"] == 2 * number;
  }

  std::vector<std::jthread> clients_;
};

void await_more_jobs(const HttpDaemon& http) {
  const std::int64_t before = jobs_done(http);
  REQUIRE(eventually([&] { return jobs_done(http) >= before + 20; }));
}

}  // namespace

TEST_CASE("behind HAProxy, one daemon is drained and one is killed under load, and no job is lost") {
  const auto haproxy = find_tool("haproxy");
  SKIP_UNLESS(haproxy, kNoHaproxy);
  Cluster cluster(*haproxy);
  Load load(cluster.address);
  await_more_jobs(cluster.a);
  await_more_jobs(cluster.b);

  REQUIRE(cluster.a.daemon.connect().call("drain")["ok"] == true);
  const std::int64_t when_drained = jobs_done(cluster.a);
  REQUIRE(eventually([&] { return cluster.proxy.err().contains("daemons/a is DOWN"); }));
  await_more_jobs(cluster.b);
  CHECK(jobs_done(cluster.a) == when_drained);
  CHECK_MESSAGE(load.retries == 0, "HAProxy should hide a drain from the client");

  load.sends_large_jobs = true;
  cluster.a.daemon.connect().call("drain", {{"resume", true}});
  await_more_jobs(cluster.a);

  // Frozen first, so that it is sure to die with a job in hand.
  REQUIRE(eventually([&] {
    const auto workers = cluster.b.daemon.workers("active");
    return !workers.empty() && ::kill(workers.front(), SIGSTOP) == 0 &&
           std::ranges::contains(cluster.b.daemon.workers("active"), workers.front());
  }));
  cluster.b.daemon.signal(SIGKILL);
  CHECK(cluster.b.daemon.wait().status == 128 + SIGKILL);
  await_more_jobs(cluster.a);
  load.stop();
  CHECK(load.answered.load() == load.sent.load());
  MESSAGE(load.sent.load(), " jobs, and ", load.retries.load(), " retries by the client");
}

TEST_CASE("HAProxy passes on a disconnect, hides /metrics, and gives its own errors the daemon's shape") {
  const auto haproxy = find_tool("haproxy");
  SKIP_UNLESS(haproxy, kNoHaproxy);
  const Cluster cluster(*haproxy);
  CHECK(cluster.ask(head("GET", "/metrics", kBearer)).code() == "NOT_FOUND");
  CHECK(cluster.ask(post(Job{"1"}.params(), "")).status == 401);

  const auto active = [&] {
    return cluster.a.daemon.status()["activeCount"].integer() +
           cluster.b.daemon.status()["activeCount"].integer();
  };
  HttpClient client(cluster.address);
  client.send(post(sleeping_job().params()));
  REQUIRE(eventually([&] { return active() == 1; }));
  client.close();
  CHECK(eventually([&] { return active() == 0; }));

  for (const HttpDaemon* http : {&cluster.a, &cluster.b}) http->daemon.connect().call("drain");
  REQUIRE(eventually([&] { return cluster.proxy.err().contains("no server available"); }));
  Reply reply = cluster.ask(post(Job{"1"}.params()));
  CHECK(reply.status == 503);
  CHECK(reply.headers["retry-after"] == "1");
  CHECK(reply.json()["error"]["retryable"] == true);
}

}  // namespace sandboxd::test
