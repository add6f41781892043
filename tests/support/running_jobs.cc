#include "tests/support/running_jobs.h"

#include <algorithm>
#include <csignal>

#include "tests/support/checks.h"
#include "tests/support/host.h"

namespace sandboxd::test {
namespace {

RunningJob start_unless(const Daemon& daemon, const Job& job, const std::function<bool()>& gives_up) {
  const std::vector<pid_t> others = daemon.workers("active");
  RunningJob running{daemon.connect()};
  running.id = running.client.start(job);
  REQUIRE(eventually([&] {
    for (const pid_t pid : daemon.workers("active")) {
      if (!std::ranges::contains(others, pid)) running.worker = pid;
    }
    return running.worker > 0 || gives_up();
  }));
  return running;
}

}  // namespace

Json no_hurry() {
  return {{"timeoutMs", 300'000}, {"cpuMs", 300'000}};
}

Job spinning_job() {
  return {.code = "() => { console.log('started'); for (;;); }", .limits = no_hurry()};
}

Job sleeping_job() {
  return {.code = "() => { console.log('started'); return new Promise((wake) => setTimeout(wake, 1e6)); }",
          .limits = no_hurry()};
}

void RunningJob::release() const {
  REQUIRE(::kill(worker, SIGCONT) == 0);
}

RunningJob start_job(const Daemon& daemon, const Job& job) {
  return start_unless(daemon, job, [] { return false; });
}

RunningJob start_spinning(const Daemon& daemon) {
  RunningJob running = start_job(daemon, spinning_job());
  const std::int64_t before = cpu_time_ms(running.worker);
  REQUIRE(eventually([&] { return cpu_time_ms(running.worker) > before + 30; }));
  return running;
}

// The job sleeps first, and its worker is stopped in that sleep. If the test is too slow for that, it tries
// again with a longer one.
RunningJob hold_job(const Daemon& daemon, const Job& job) {
  for (std::chrono::milliseconds sleep(50);; sleep *= 2) {
    REQUIRE(sleep < kPatience);
    Job delayed = job;
    delayed.code =
        text("async (data) => {{ await new Promise((wake) => setTimeout(wake, {})); return ({})(data) }}",
             sleep.count(), job.code);
    const auto earliest_waking = std::chrono::steady_clock::now() + sleep;
    const auto is_late = [&] { return std::chrono::steady_clock::now() >= earliest_waking; };
    const auto waiting = [&] { return daemon.status()["waitingCount"].number(); };
    const auto others = waiting();
    RunningJob running = start_unless(daemon, delayed, is_late);
    REQUIRE(eventually([&] { return waiting() > others || is_late(); }));
    if (running.worker > 0 && ::kill(running.worker, SIGSTOP) == 0 && !is_late()) return running;
    running.client.call("cancel", {{"job", running.id}});
    running.outcome();
  }
}

}  // namespace sandboxd::test
