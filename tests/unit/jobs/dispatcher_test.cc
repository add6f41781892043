#include "tests/unit/jobs/fakes.h"

namespace sandboxd::test {

TEST_CASE("a job whose timer is due is woken only when it has a turn, ahead of its tenant's new jobs") {
  JobCore core({"pool.max_busy=1"});
  const Heard& sleeper = core.submit();
  core.submit();
  core.submit();
  core.worker(0).wait({.sleep_us = 1});
  REQUIRE(
      core.run_until([&] { return core.scheduler.find(sleeper.id)->holding.phase == JobPhase::Runnable; }));
  CHECK(core.worker(0).received.size() == 1);
  core.worker(1).give_value("1");
  CHECK(core.worker(0).received.at(1).kind == FrameKind::Wake);
  CHECK(core.source.taken.size() == 2);
}

TEST_CASE("a reply does not end a blocked wait, and comes ahead of the wake-up") {
  JobCore core;
  const Heard& job = core.submit();
  core.worker(0).call_tool(0);
  core.worker(0).wait({.sleep_us = 20'000, .is_blocked = true});
  job.answer(0);
  CHECK(core.worker(0).received.size() == 1);
  REQUIRE(core.run_until([&] { return core.worker(0).received.size() == 3; }));
  CHECK(core.worker(0).received[1].kind == FrameKind::Reply);
  CHECK(core.worker(0).received[2].kind == FrameKind::Wake);
}

TEST_CASE("a wait that crossed with a reply is no wait, and a worker that speaks in its sleep is killed") {
  JobCore core;
  const Heard& job = core.submit();
  core.worker(0).call_tool(0);
  job.answer(0);
  core.worker(0).wait();
  CHECK(core.scheduler.capacity().waiting() == 0);
  core.worker(0).wait({.replies_read = 1});
  core.worker(0).give_value("1");
  CHECK(core.worker(0).killed_for == DeathCause::Violation);
}

TEST_CASE("a long turn is taken away for another tenant, and never for its own") {
  JobCore core({"pool.max_busy=1"});
  core.submit({.tenant = "long"});
  const Heard& own = core.submit({.tenant = "long"});
  const Heard& other = core.submit({.tenant = "short"});
  REQUIRE(core.run_until([&] { return core.source.taken.size() == 2; }));
  CHECK(core.worker(0).is_suspended);
  CHECK(core.scheduler.find(other.id)->execution);

  SUBCASE("it goes on afterwards") {
    core.worker(1).give_value("1");
    CHECK_FALSE(core.worker(0).is_suspended);
    CHECK(core.worker(0).received.size() == 1);
    CHECK_FALSE(core.scheduler.find(own.id)->execution);
  }
  SUBCASE("it had just begun to wait") {
    core.worker(0).wait();
    core.worker(1).give_value("1");
    CHECK(core.worker(0).received.at(1).kind == FrameKind::Wake);
  }
  SUBCASE("it had just ended") {
    core.worker(0).give_value("1");
    CHECK(core.scheduler.capacity().active() == 1);
    CHECK(core.scheduler.capacity().reserved_bytes() == 176 * kMiB);
  }
}

TEST_CASE(
    "a job that waits for memory that long turns hold gets it, and holds no other tenant's only job back") {
  JobCore core({"pool.memory_budget=2000MB"});
  JobRequest large{.tenant = "first"};
  large.limits.values().memory_mb = 1000;
  core.submit(large);
  large.tenant = "second";
  const Heard& waiting = core.submit(large);
  const Heard& small = core.submit({.tenant = "third"});
  REQUIRE(core.run_until([&] { return core.scheduler.find(small.id)->execution != nullptr; }));
  REQUIRE(core.run_until([&] { return core.scheduler.find(waiting.id)->execution != nullptr; }));
  CHECK(core.worker(0).is_suspended);
}

}  // namespace sandboxd::test
