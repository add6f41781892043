#include <algorithm>
#include <csignal>

#include "base/os/files.h"
#include "base/strings.h"
#include "tests/e2e/http/http_client.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

constexpr const char* kNoPromtool = "promtool is not installed; Debian has it in the package prometheus";

std::string deaths(std::string_view cause) {
  return text("sandboxd_worker_deaths_total{{cause=\"{}\"}}", cause);
}

Command stats_of(const Daemon& daemon, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), {program("sandboxctl"), "stats", "--socket", daemon.socket()});
  return {.words = std::move(arguments)};
}

}  // namespace

TEST_CASE("/metrics counts jobs by code, and times only those that ran") {
  const HttpDaemon http;
  CHECK(http.metric(R"(sandboxd_jobs_total{code="INTERNAL",blame="system"})") == 0);
  http.execute({"1"});
  http.daemon.execute({.code = "new Promise((wake) => setTimeout(wake, 120))", .limits = no_hurry()});
  http.execute({.code = "throw new Error('private')", .more = R"("tenant": "private")"});
  http.execute({.code = "1", .more = R"("profile": "private")"});
  CHECK(http.metric(R"(sandboxd_jobs_total{code="OK",blame="none"})") == 2);
  CHECK(http.metric(R"(sandboxd_jobs_total{code="RUNTIME",blame="user"})") == 1);
  CHECK(http.metric(R"(sandboxd_http_responses_total{status="404"})") == 1);
  for (const char* family : {"queue", "duration", "cpu"})
    CHECK(http.metric(text("sandboxd_job_{}_seconds_count", family)) == 3);
  CHECK(http.metric(R"(sandboxd_job_duration_seconds_bucket{le="0.1"})") <= 2);
  CHECK(http.metric(R"(sandboxd_job_duration_seconds_bucket{le="60"})") == 3);
  CHECK(http.metric("sandboxd_job_duration_seconds_sum") > 0.1);
  CHECK(!http.metrics().contains("private"));
}

TEST_CASE("/metrics shows the pool, the queue, memory and confinement as they are") {
  const HttpDaemon http({"pool.max_active=1", "confinement.cgroups=off"});
  RunningJob running = start_job(http.daemon, sleeping_job());
  running.client.start({"1"});
  CHECK(http.metric_becomes("sandboxd_queued_jobs", 1));
  CHECK(http.metric_becomes("sandboxd_busy_jobs", 0));
  CHECK(http.metric_becomes(R"(sandboxd_workers{state="warm"})", 2));
  CHECK(http.metrics().contains("sandboxd_workers{state=\"idle\"} 0\n"));
  CHECK(http.metric("sandboxd_active_jobs") == 1);
  const Json status = http.daemon.status();
  CHECK(eventually([&] {
    return http.daemon.status()["pool"]["memoryPromisedMb"] ==
           static_cast<std::int64_t>(http.metric("sandboxd_memory_promised_bytes")) / kMiB;
  }));
  CHECK(status["confinement"]["namespaces"] ==
        (http.metric(R"(sandboxd_confinement{layer="namespaces"})") == 1));
  CHECK(http.metric(R"(sandboxd_confinement{layer="cgroup"})") == 0);
  CHECK(http.metric("process_resident_memory_bytes") > kMiB);
  CHECK(http.metric("sandboxd_uptime_seconds") > 0);
}

TEST_CASE("each worker's death is counted once, by its cause") {
  const HttpDaemon http;
  http.execute({"1"});
  http.execute({.code = "for (;;);", .limits = {{"timeoutMs", 20}}});
  start_job(http.daemon, sleeping_job()).client.close();
  CHECK(http.metric_becomes(deaths("cancelled"), 1));
  for (const int signal : {SIGKILL, SIGABRT, SIGSYS}) {
    RunningJob running = start_spinning(http.daemon);
    ::kill(running.worker, signal);
    running.outcome();
  }
  CHECK(http.daemon.connect().call("stats")["total"]["workerDeaths"] ==
        R"({"retired": 1, "timeout": 1, "cancelled": 1, "violation": 1, "killed": 1, "crash": 1})"_json);
  CHECK(http.metric(deaths("crash")) == 1);
}

TEST_CASE("/metrics passes promtool's check") {
  const auto promtool = find_tool("promtool");
  SKIP_UNLESS(promtool, kNoPromtool);
  const HttpDaemon http;
  http.execute({"1"});
  const Finished checked = run({.words = {*promtool, "check", "metrics"}, .input = http.metrics()});
  CHECK(checked.out + checked.err == "");
  CHECK(checked.status == 0);
}

TEST_CASE("the alert rules pass their promtool tests") {
  const auto promtool = find_tool("promtool");
  SKIP_UNLESS(promtool, kNoPromtool);
  const Finished tested =
      run({.words = {*promtool, "test", "rules", packaged("prometheus/alerts_test.yml")}});
  INFO(tested.out, tested.err);
  CHECK(tested.status == 0);
}

TEST_CASE("the alert rules use only metrics and labels that the daemon has") {
  const HttpDaemon http({"networks.web.allow=https://example.test", "networks.web.users=0"});
  const std::string metrics = http.metrics();
  const std::string rules = must(read_file(packaged("prometheus/alerts.yml")));
  int seen = 0;
  for (const std::string_view word : split(rules, " \n()[]{},")) {
    const bool is_label = word.starts_with("code=\"") || word.starts_with("cause=\"");
    if (!is_label && !word.starts_with("sandboxd_") && !word.starts_with("process_")) continue;
    CHECK_CONTAINS(metrics, is_label ? std::string(word) : text("# TYPE {} ", word));
    ++seen;
  }
  CHECK(seen > 10);
}

TEST_CASE("sandboxctl stats shows tables to people, and JSON to programs") {
  const Daemon daemon({.settings = {"pool.max_active=3"}});
  CHECK(Json::parse(run(stats_of(daemon, {"--json"})).out)["recent"]["wallMs"]["p50"] == nullptr);
  const double slowest = daemon
                             .execute({.code = "new Promise((wake) => setTimeout(wake, 50))",
                                       .limits = no_hurry()})["stats"]["wallMs"]
                             .number();
  const double other = daemon.execute({"throw 1"})["stats"]["wallMs"].number();
  const Json stats = Json::parse(run(stats_of(daemon, {"--json"})).out);
  CHECK(stats["recent"]["outcomes"] == R"({"OK": 1, "RUNTIME": 1})"_json);
  CHECK(stats["recent"]["wallMs"]["max"] == std::max(slowest, other));
  CHECK(stats["recent"]["wallMs"]["p50"].number() == doctest::Approx(std::min(slowest, other)).epsilon(0.03));

  const std::string shown = join(split(run(stats_of(daemon)).out, " "), " ");
  for (const char* part :
       {"daemon serving", "pool 0 of 3 active", "2 in the last minute", "P99", "RUNTIME user 1 1"})
    CHECK_CONTAINS(shown, part);
  CHECK(run(stats_of(daemon, {"--watch", "--interval", "soon"})).status == 2);
}

TEST_CASE("sandboxctl stats --watch follows the daemon, and fails in a pipe when it has gone") {
  Daemon daemon;
  Process watcher(stats_of(daemon, {"--watch", "--json", "--interval", "20ms"}));
  REQUIRE(eventually([&] { return watcher.out().contains('\n'); }));
  daemon.execute({"1"});
  REQUIRE(eventually([&] { return watcher.out().contains(R"("OK":1)"); }));
  daemon.signal(SIGTERM);
  const Finished watched = watcher.wait();
  CHECK(watched.status == 3);
  const auto lines = split(watched.out, "\n");
  CHECK(Json::parse(lines.front())["total"]["jobs"] == 0);
  CHECK(Json::parse(lines.back())["total"]["jobs"] == 1);
  daemon.wait();
}

TEST_CASE("stats is for administrators") {
  SKIP_UNLESS(is_root(), "only root can connect as another user");
  const Daemon daemon({.settings = {text("socket.group={}", kOrdinaryUser.gid)}});
  CHECK(daemon.connect(kOrdinaryUser).call("stats")["error"]["code"] == "FORBIDDEN");
}

}  // namespace sandboxd::test
