#include "tests/unit/jobs/fakes.h"

namespace sandboxd::test {
namespace {

JobRequest reusing(const std::string& tenant, const std::string& profile = "") {
  return {.tenant = tenant, .profile = profile, .allows_reuse = true};
}

void answer_and_rewind(FakeWorker& worker, const ReadyPart& ready = {}) {
  worker.give_value("1");
  worker.say(FrameKind::Ready, ready);
}

}  // namespace

TEST_CASE("a worker is reused only for the same caller, tenant and profile") {
  JobCore core;
  core.submit(reusing("a"));
  answer_and_rewind(core.worker(0));
  core.submit(reusing("b"));
  core.submit(reusing("a", "data"));
  core.submit(reusing("a"), false, 2);
  core.submit({.tenant = "a"});
  CHECK(core.source.taken.size() == 5);
  CHECK(core.source.kinds.back() == WorkerKind::SingleUse);
  core.submit(reusing("a", "default"));
  CHECK(core.source.taken.size() == 5);
  CHECK(core.worker(0).received.size() == 2);
}

TEST_CASE("a job waits for its tenant's worker to rewind, and holds no other tenant up") {
  JobCore core;
  core.submit(reusing("a"));
  core.worker(0).give_value("1");
  core.submit(reusing("a"));
  core.submit({.tenant = "b"});
  CHECK(core.worker(0).received.size() == 1);
  CHECK(core.source.taken.size() == 2);
  SUBCASE("it rewinds") {
    core.worker(0).say(FrameKind::Ready, ReadyPart{});
    CHECK(core.worker(0).received.size() == 2);
  }
  SUBCASE("it cannot") {
    core.worker(0).say(FrameKind::Ready, ReadyPart{.obstacle = Obstacle::Mapping});
    CHECK(core.worker(0).is_retired);
    CHECK(core.source.taken.size() == 3);
  }
  SUBCASE("it never says") {
    CHECK(core.run_until([&] { return core.source.taken.size() == 3; }));
    CHECK(core.worker(0).is_retired);
  }
}

TEST_CASE("a worker that speaks between its jobs is retired") {
  JobCore core;
  core.submit(reusing("a"));
  answer_and_rewind(core.worker(0));
  core.worker(0).say(FrameKind::Ready, ReadyPart{});
  CHECK(core.worker(0).is_retired);
}

TEST_CASE("more tenants than places, taking turns, do not drive each other out") {
  JobCore core({"reuse.max_workers=4"});
  for (int round = 0; round < 5; ++round) {
    for (int tenant = 0; tenant < 12; ++tenant) {
      core.submit(reusing(std::to_string(tenant)));
      for (std::size_t index = 0; index < core.source.taken.size(); ++index) {
        FakeWorker& worker = core.worker(index);
        if (std::exchange(worker.received, {}).empty()) continue;
        core.source.kinds[index] == WorkerKind::Rewindable ? answer_and_rewind(worker)
                                                           : worker.give_value("1");
      }
    }
  }
  CHECK(std::ranges::count(core.source.kinds, WorkerKind::Rewindable) == 4);
}

}  // namespace sandboxd::test
