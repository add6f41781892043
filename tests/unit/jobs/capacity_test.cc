#include "tests/unit/jobs/fakes.h"

namespace sandboxd::test {

TEST_CASE("a job that waits gives up its core, and keeps its slot") {
  JobCore core({"pool.max_busy=1", "pool.max_active=2"});
  for (int count = 0; count < 3; ++count) core.submit();
  CHECK(core.source.taken.size() == 1);
  core.worker(0).say(FrameKind::Waiting, WaitingPart{});
  core.worker(1).say(FrameKind::Waiting, WaitingPart{});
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

}  // namespace sandboxd::test
