#include "tests/e2e/cli/sandboxctl.h"
#include "tests/support/cases.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {

TEST_CASE("sandboxctl status shows the pool and each layer that is missing") {
  const Daemon daemon({.settings = {"pool.warm=2", "pool.max_busy=3", "confinement.namespaces=off"}});
  daemon.await_status("warmCount", 2);
  const Finished shown = control(daemon, {"status"});
  CHECK(shown.status == 0);
  CHECK_CONTAINS(shown.out, "warm         2 in all, 2 wanted for the default profile\n");
  CHECK_CONTAINS(shown.out, "busy         0 of 3\n");
  CHECK_CONTAINS(shown.out, "sessions     0\n");
  CHECK_CONTAINS(shown.out, "NO namespaces");
  CHECK_CONTAINS(shown.err, "namespaces are not in force");
  CHECK(Json::parse(control(daemon, {"status", "--json"}).out)["pid"] == daemon.pid());
}

TEST_CASE("sandboxctl ps, kill, history and metrics follow a job, and its label cannot steer the terminal") {
  const Daemon daemon;
  Job job = sleeping_job();
  job.more = R"("tenant": "a\u001b[2J\nb")";
  RunningJob running = start_job(daemon, job);
  const std::string id = Json::parse(control(daemon, {"ps", "--json"}).out)["jobs"][0]["jobId"].string();
  CHECK_CONTAINS(control(daemon, {"ps"}).out, "a\\x1b[2J\\nb\n");

  CHECK(control(daemon, {"kill", id}).out == id + " killed\n");
  CHECK(running.outcome()["error"]["code"] == "ABORTED");
  const Finished again = control(daemon, {"kill", id});
  CHECK(again.status == 1);
  CHECK_CONTAINS(again.err, "NOT_FOUND");

  const std::string history = control(daemon, {"history", "--filter", "aborted", "--last", "1h"}).out;
  CHECK_CONTAINS(history, id + "  ABORTED");
  CHECK_CONTAINS(history, "a\\x1b[2J\\nb\n");
  CHECK_FALSE(control(daemon, {"history", "--filter", "timeout"}).out.contains(id));
  CHECK_CONTAINS(control(daemon, {"metrics", "--last", "1h"}).out, "ABORTED     1  100.0%");
  CHECK(control(daemon, {"metrics", "--tenant", "nobody"}).out == "no jobs\n");
}

TEST_CASE("sandboxctl names what is wrong with a filter, a period or a missing job") {
  const Daemon daemon;
  for (const auto& [arguments, reason] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"history", "--filter", "timout"}, "is TIMEOUT"},
           {{"history", "--last", "5"}, "not a duration"},
           {{"history", "--limit", "0"}, "limit"},
           {{"kill"}, "id of a job"}}) {
    const Finished refused = control(daemon, arguments);
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.err, reason);
  }
}

TEST_CASE("sandboxctl restart replaces the template, and drain waits for the last job") {
  const Daemon daemon;
  RunningJob held = hold_job(daemon, {"() => 7", "", no_hurry()});
  const Json old_template = daemon.status()["templates"][0]["pid"];
  CHECK(control(daemon, {"restart"}).status == 0);
  CHECK(daemon.status()["templates"][0]["pid"] != old_template);

  Process drain(command_at(daemon.socket(), {"drain"}));
  daemon.await_status("draining", true);
  CHECK(drain.running());
  held.release();
  CHECK(held.outcome()["value"] == 7);
  CHECK(drain.wait().status == 0);
  CHECK(daemon.execute({"1"})["error"]["code"] == "UNAVAILABLE");
  CHECK(control(daemon, {"drain", "--resume"}).status == 0);
  check_serves(daemon);
}

}  // namespace sandboxd::test
