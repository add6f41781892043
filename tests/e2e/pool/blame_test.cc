#include <csignal>

#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

// A function that computes for about `milliseconds` of CPU time, as measured on this host just now.
std::string computation(const Daemon& daemon, double milliseconds) {
  const auto of_rounds = [](double rounds) {
    return text("() => {{ let x = 1; for (let i = 0; i < {:.0f}; i++) x = (x * 31 + i) | 0; return x * 0 }}",
                rounds);
  };
  constexpr double kTrialRounds = 5e7;
  const double trial_ms =
      daemon.execute({of_rounds(kTrialRounds), "", no_hurry()})["stats"]["cpuMs"].number();
  return of_rounds(kTrialRounds * milliseconds / trial_ms);
}

// Every job must end well. Gives the longest `queueMs`.
double run_together(const Daemon& daemon, Job job, int copies, bool as_tenants) {
  Client client = daemon.connect();
  std::vector<int> ids;
  for (int copy = 0; copy < copies; ++copy) {
    job.more = as_tenants ? text(R"("tenant": "{}")", copy) : "";
    ids.push_back(client.start(job));
  }
  double longest = 0;
  for (const int id : ids) {
    const Json outcome = client.result(id);
    REQUIRE(outcome["error"].str() == Json().str());
    CHECK(outcome["stats"]["wallMs"].number() < job.limits["timeoutMs"].number());
    longest = std::max(longest, outcome["stats"]["queueMs"].number());
  }
  return longest;
}

}  // namespace

TEST_CASE("jobs that wake together take turns, and their wait for a core is queueMs") {
  const Daemon daemon({.settings = {"pool.max_busy=2"}});
  const std::string code =
      text("await new Promise((wake) => setTimeout(wake, 200)); ({})()", computation(daemon, 40));
  CHECK(run_together(daemon, {code, "", {{"timeoutMs", 600}}}, 50, false) > 600);
}

TEST_CASE("computations that share a core are not timed out for it") {
  const Daemon daemon({.launcher = {"taskset", "--cpu-list", std::to_string(::sched_getcpu())}});
  CHECK(run_together(daemon, {computation(daemon, 200), "", {{"timeoutMs", 800}}}, 8, true) > 800);
}

TEST_CASE("a job whose worker the host stops is QUEUE_TIMEOUT, and retryable until it has had an effect") {
  const Daemon daemon({.settings = {"pool.queue_timeout=1500ms"}});
  for (const bool has_effect : {false, true}) {
    RunningJob job = start_job(daemon, {text("{}for (;;);", has_effect ? "tools.echo(); " : ""),
                                        "",
                                        {{"timeoutMs", 1000}},
                                        R"("tools": ["echo"])"});
    if (has_effect) job.client.incoming("tool");
    REQUIRE(eventually([&] { return cpu_time_ms(job.worker) > 20; }));
    REQUIRE(::kill(job.worker, SIGSTOP) == 0);
    const Json outcome = job.outcome();
    check_outcome(outcome, {.error = "QUEUE_TIMEOUT"});
    CHECK(outcome["error"]["retryable"] == !has_effect);
    CHECK(outcome["stats"]["queueMs"].number() >= 1400);
  }
}

TEST_CASE("a job that the host stopped for longer than its timeout goes on afterwards") {
  const Daemon daemon;
  RunningJob job = hold_job(daemon, {"() => 1", "", {{"timeoutMs", 1000}}});
  REQUIRE(eventually([&] { return daemon.connect().call("jobs")["jobs"][0]["ageMs"].number() > 1200; }));
  job.release();
  check_outcome(job.outcome(), {"1"});
}

TEST_CASE("a script that never ends is TIMEOUT, however it passes the time") {
  const Daemon daemon;
  Client client = daemon.connect();
  client.on_tool(standard_tools);
  for (const char* code : {"for (;;);", "for (;;) await new Promise((wake) => setTimeout(wake));",
                           "for (;;) await new Promise(setImmediate);", "for (;;) await tools.echo();",
                           "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
                           "for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.2);"}) {
    CAPTURE(code);
    const Json outcome =
        client.execute({code, "", {{"timeoutMs", 150}, {"maxToolCalls", 100'000}}, R"("tools": ["echo"])"});
    check_outcome(outcome, {.error = "TIMEOUT"});
    CHECK(outcome["stats"]["wallMs"].number() >= 149);
  }
}

TEST_CASE("Atomics.wait sleeps for its time, and a tool's answer waits for it") {
  check_cases({{"wait",
                {"const answer = tools.echo(1), start = performance.now();"
                 "const result = Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);"
                 "[result, performance.now() - start >= 50, await answer]",
                 "",
                 {},
                 R"("tools": ["echo"])"},
                {R"(["timed-out", true, [1]])"}}});
}

}  // namespace sandboxd::test
