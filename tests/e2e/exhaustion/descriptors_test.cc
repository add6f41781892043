#include <sys/resource.h>

#include <list>

#include "tests/e2e/exhaustion/shortage.h"

namespace sandboxd::test {
namespace {

constexpr const char* kNoDescriptors = "Too many open files";

// While it lives the daemon can open nothing, however much it closes.
class DescriptorShortage {
 public:
  explicit DescriptorShortage(const Daemon& daemon) : pid_(daemon.pid()) {
    REQUIRE(::prlimit(pid_, RLIMIT_NOFILE, nullptr, &usual_) == 0);
    const rlimit none{3, usual_.rlim_max};
    REQUIRE(::prlimit(pid_, RLIMIT_NOFILE, &none, nullptr) == 0);
  }
  ~DescriptorShortage() { ::prlimit(pid_, RLIMIT_NOFILE, &usual_, nullptr); }

 private:
  pid_t pid_;
  rlimit usual_{};
};

}  // namespace

TEST_CASE("when clients take every descriptor, new ones wait, and all are served once some leave") {
  const Daemon daemon({.settings = {"pool.warm=2", "log.level=error"},
                       .launcher = {"sh", "-c", R"(ulimit -n 80 && exec "$@")", "sh"}});
  Client early = daemon.connect();
  std::list<Client> crowd;
  for (int count = 0; count < 150; ++count) crowd.push_back(daemon.connect());
  Client late = daemon.connect();
  const int asked = late.request("status");
  CHECK(daemon.eventually_logs(text("cannot accept a connection: {}", kNoDescriptors)));
  check_turns_jobs_away(daemon, early, kNoDescriptors);
  check_does_not_spin(daemon);

  crowd.clear();
  CHECK(late.result(asked)["pid"] == daemon.pid());
  check_recovers(daemon, early);
}

TEST_CASE("with no descriptors, health fails and a dead template stays down, until there are some") {
  const HttpDaemon http;
  Client client = http.daemon.connect();
  HttpClient balancer(http.address);
  const auto health = [&] { return balancer.ask(head("GET", "/healthz")).status; };
  CHECK(health() == 200);
  std::optional<DescriptorShortage> shortage(http.daemon);
  check_turns_jobs_away(http.daemon, client, kNoDescriptors);
  CHECK(health() == 503);
  check_template_cannot_restart(client, kNoDescriptors);
  HttpClient late(http.address);
  late.send(head("GET", "/livez"));
  CHECK(http.daemon.eventually_logs("http: cannot accept a connection"));
  check_does_not_spin(http.daemon);

  shortage.reset();
  CHECK(late.read().status == 200);
  check_recovers(http.daemon, client);
  CHECK(health() == 200);
}

TEST_CASE("with no descriptors, a session runs on, and its files and the history lose nothing") {
  const Daemon daemon;
  FileSession session(daemon);
  session.write("kept", "old");
  session.eval("var turns = 1");
  FileSession closing(daemon);
  closing.write("doomed", "");

  std::optional<DescriptorShortage> shortage(daemon);
  closing.client.call("session.close", {{"session", closing.id}});
  session.check({"++turns"}, {"2"});
  const Json refused = session.write("kept", "new")["error"];
  CHECK(refused["code"] == "INTERNAL");
  CHECK_CONTAINS(refused["message"].string(), kNoDescriptors);
  CHECK(daemon.eventually_logs("temporary workspaces could not be removed"));
  CHECK(eventually([&] { return session.client.status()["warnings"].str().contains(kNoDescriptors); }));

  shortage.reset();
  CHECK(session.eval(R"(fs.readFileSync("kept", "utf8"))") == "old");
  CHECK(daemon.eventually_logs("the history is being written again"));
  CHECK(session.client.call("history")["jobs"].elements().size() == 3);
  session.client.call("session.close", {{"session", session.id}});
  CHECK(eventually([&] { return find_all(daemon.state_dir(), "doomed").empty(); }));
}

}  // namespace sandboxd::test
