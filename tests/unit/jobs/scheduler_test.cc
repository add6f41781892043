#include "tests/unit/jobs/fakes.h"

namespace sandboxd::test {

TEST_CASE("a job that its worker never read goes to another, but not for ever") {
  JobCore core;
  const Heard& job = core.submit();
  while (job.outcomes.empty() && core.source.taken.size() < 100)
    core.source.taken.back()->die({.exit = {.signal = SIGKILL}, .left_input_unread = true});
  CHECK(core.source.taken.size() == 9);
  CHECK(job.code() == "WORKER_CRASHED");
}

TEST_CASE("jobs that lack only a worker are demand, and are turned away once their profile is down") {
  JobCore core;
  core.source.state = WorkerSource::Supply::Starting;
  core.submit();
  const Heard& job = core.submit();
  CHECK(core.source.demand[{"default", WorkerKind::SingleUse}] == 2);
  CHECK(job.outcomes.empty());
  core.source.state = WorkerSource::Supply::Down;
  core.scheduler.dispatch();
  CHECK(job.code() == "UNAVAILABLE");
  CHECK(core.scheduler.jobs().empty());
}

TEST_CASE("a congested client's job is passed over until the client has caught up") {
  JobCore core;
  Heard& held = core.submit({}, true);
  core.submit();
  CHECK(core.source.taken.size() == 1);
  held.is_congested = false;
  core.scheduler.resume(held.id);
  CHECK(core.run_until([&] { return core.source.taken.size() == 2; }));
}

TEST_CASE("a session's jobs run in order on one lease, and on a new one after it is lost") {
  JobCore core;
  const std::string id =
      (*core.sessions.open(
           {.owner = Caller::user(1), .profile = "default", .idle_timeout = std::chrono::hours(1)}))
          ->terms()
          .id;
  core.submit({.session = id});
  core.submit({.session = id});
  const Heard& last = core.submit({.session = id});
  core.worker(0).give_value("1");
  CHECK(core.source.taken.size() == 1);
  CHECK(core.worker(0).received.at(1).job == 2);
  core.worker(0).die();
  core.worker(1).give_value("3");
  CHECK(last.outcomes.at(0).state_reset);
  CHECK_FALSE(core.worker(1).is_retired);
}

}  // namespace sandboxd::test
