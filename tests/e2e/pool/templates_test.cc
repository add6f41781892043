#include <csignal>

#include "base/os/files.h"
#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

pid_t template_of(const Daemon& daemon) {
  const Json pid = daemon.status()["templates"][0]["pid"];
  return pid.is_number() ? static_cast<pid_t>(pid.integer()) : 0;
}

void kill_template(const Daemon& daemon) {
  const pid_t pid = template_of(daemon);
  REQUIRE(pid > 0);
  REQUIRE(::kill(pid, SIGKILL) == 0);
  REQUIRE(eventually([&] { return is_gone(pid); }));
}

void await_recovery(const Daemon& daemon) {
  CHECK(eventually([&] { return daemon.execute({"() => 1"})["value"] == 1; }));
}

// The real worker program, behind a script that counts its starts and can be made to misbehave.
class FlakyProgram {
 public:
  std::string setting() const { return "pool.worker_program=" + path_; }
  void first_run(std::string_view command) const { folder_.write("first", command); }
  std::size_t starts() const { return read_file(folder_ / "starts").value_or("").size(); }

 private:
  TempFolder folder_;
  std::string first_ = folder_.write("first", "");
  std::string path_ =
      folder_.write_program("worker", text("#!/bin/sh\necho >> {}\n. {}\nexec '{}' \"$@\"\n",
                                           folder_ / "starts", first_, program("sandboxd-worker")));
};

}  // namespace

TEST_CASE("a dead template is replaced, and its workers finish their jobs") {
  const Daemon daemon({.settings = {"pool.warm=1"}});
  RunningJob held = hold_job(daemon, {"() => 'finished'", "", no_hurry()});
  kill_template(daemon);
  held.release();
  CHECK(held.outcome()["value"] == "finished");
  await_recovery(daemon);
  for (int job = 0; job < 3; ++job) check_serves(daemon);
}

TEST_CASE("a template that cannot start is tried again with back-off, and jobs are told why") {
  const FlakyProgram flaky;
  const Daemon daemon({.settings = {flaky.setting(), "pool.warm=0"}});
  check_serves(daemon);
  flaky.first_run("exit 42");
  const auto broken_at = std::chrono::steady_clock::now();
  kill_template(daemon);

  REQUIRE(eventually([&] { return flaky.starts() >= 5; }));
  // Without back-off, four starts take a few milliseconds.
  CHECK(std::chrono::steady_clock::now() - broken_at > std::chrono::milliseconds(150));
  const Json outcome = daemon.execute({"() => 1"});
  check_outcome(outcome, {.error = "UNAVAILABLE", .message_has = "42"});
  CHECK(outcome["error"]["retryable"] == true);

  flaky.first_run("");
  await_recovery(daemon);
}

TEST_CASE("a template that never becomes ready is replaced after start_timeout") {
  const FlakyProgram flaky;
  const Daemon daemon({.settings = {flaky.setting(), "pool.warm=0", "pool.start_timeout=2s"}});
  check_serves(daemon);
  flaky.first_run("exec sleep 600");
  kill_template(daemon);
  pid_t stuck = 0;
  REQUIRE(eventually([&] {
    stuck = template_of(daemon);
    return read_file(proc_path(stuck, "comm")) == "sleep\n";
  }));
  flaky.first_run("");
  CHECK(eventually([&] { return is_gone(stuck); }));
  await_recovery(daemon);
}

TEST_CASE("templates are renewed after their lifetime, and no job notices") {
  const Daemon daemon({.settings = {"pool.template_lifetime=200ms"}});
  check_serves(daemon);
  const pid_t first = template_of(daemon);
  CHECK(eventually([&] {
    check_serves(daemon);
    return is_gone(first);
  }));
  check_serves(daemon);
}

}  // namespace sandboxd::test
