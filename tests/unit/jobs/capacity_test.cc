#include "tests/unit/jobs/fakes.h"

namespace sandboxd::test {

TEST_CASE("a job that waits gives up its core, and keeps its slot") {
  JobCore core({"pool.max_busy=1", "pool.max_active=2"});
  for (int count = 0; count < 3; ++count) core.submit();
  CHECK(core.source.taken.size() == 1);
  core.worker(0).wait();
  core.worker(1).wait();
  CHECK(core.scheduler.capacity().waiting() == 2);
  CHECK(core.source.taken.size() == 2);
  core.worker(0).die();
  CHECK(core.source.taken.size() == 3);
}

TEST_CASE("a job reserves its memory limit and headroom until it ends") {
  JobCore core({"pool.memory_budget=400MB", "pool.max_active=10"});
  for (int count = 0; count < 3; ++count) core.submit();
  CHECK(core.source.taken.size() == 2);
  CHECK(core.scheduler.capacity().reserved_bytes() == (128 + 48) * kMiB * 2);
  for (std::size_t index = 0; index < 3; ++index) core.worker(index).give_value("1");
  CHECK(core.scheduler.capacity().reserved_bytes() == 0);
}

TEST_CASE("a parked job holds what it was measured at, and goes on only with its whole reservation") {
  JobCore core({"pool.memory_budget=200MB"});
  const Heard& sleeper = core.submit();
  core.submit();
  core.worker(0).call_tool(0);
  core.worker(0).wait();
  CHECK(core.source.taken.size() == 1);
  REQUIRE(core.run_until([&] { return core.source.taken.size() == 2; }));
  CHECK(core.scheduler.capacity().reserved_bytes() == (2 + 176) * kMiB);

  sleeper.answer(0);
  CHECK(core.worker(0).is_parked);
  CHECK(core.worker(0).received.size() == 1);
  core.worker(1).give_value("1");
  CHECK_FALSE(core.worker(0).is_parked);
  CHECK(core.worker(0).received.at(1).kind == FrameKind::Reply);
  CHECK(core.scheduler.capacity().reserved_bytes() == 176 * kMiB);
}

TEST_CASE("a parked job whose memory cannot be measured keeps its reservation") {
  JobCore core;
  core.submit();
  core.worker(0).measured_bytes.reset();
  core.worker(0).wait();
  REQUIRE(core.run_until([&] { return core.worker(0).is_parked; }));
  CHECK(core.scheduler.capacity().reserved_bytes() == 176 * kMiB);
}

TEST_CASE("the last memory and the last slots are kept for another tenant, and then for another caller") {
  for (const auto& [setting, whole] :
       {std::pair("pool.memory_budget=1760MB", 10U), {"pool.max_active=64", 64U}}) {
    CAPTURE(setting);
    JobCore core({"pool.memory_budget=100GB", "pool.max_busy=100", setting});
    for (unsigned count = 0; count < whole; ++count) core.submit({.tenant = "greedy"});
    CHECK(core.source.taken.size() == whole - 2);
    core.submit({.tenant = "second"});
    core.submit({.tenant = "third"});
    CHECK(core.source.taken.size() == whole - 1);
    core.submit({}, false, 2);
    CHECK(core.source.taken.size() == whole);
  }
}

}  // namespace sandboxd::test
