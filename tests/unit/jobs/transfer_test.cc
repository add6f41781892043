#include "tests/unit/jobs/fakes.h"

namespace sandboxd::test {
namespace {

JobRequest with_files() {
  return {.files = SharedText(R"({"a": "1"})"), .collect = {{"b"}}};
}

// A job whose script has given its value.
Heard& start_collecting(JobCore& core) {
  Heard& heard = core.submit({.collect = {{"b"}}});
  core.worker(0).give_value("1");
  REQUIRE(core.workspace->asked.size() == 1);
  REQUIRE(heard.outcomes.empty());
  return heard;
}

}  // namespace

TEST_CASE("a job reaches its worker only once its files are written, and may be told nothing before") {
  JobCore core;
  const Heard& heard = core.submit(with_files());
  CHECK(core.worker(0).received.empty());
  SUBCASE("written") {
    core.workspace->asked.at(0)("", {});
    CHECK(core.worker(0).received.size() == 1);
  }
  SUBCASE("refused") {
    core.workspace->asked.at(0)(file_failure(EDQUOT), {});
    CHECK(heard.code() == "QUOTA_EXCEEDED");
    CHECK(core.worker(0).received.empty());
    CHECK(core.workspace->asked.size() == 1);
  }
  SUBCASE("the worker speaks") {
    core.worker(0).give_value("1");
    core.worker(0).die();
    CHECK(heard.code() == "SANDBOX_VIOLATION");
  }
  SUBCASE("the worker dies") {
    core.worker(0).die();
    core.workspace->asked.at(0)("", {});
    CHECK(core.worker(1).received.empty());
    core.workspace->asked.at(1)("", {});
    CHECK(core.worker(1).received.size() == 1);
    CHECK(heard.outcomes.empty());
  }
}

TEST_CASE("a job has one outcome, whatever happens while its files are collected") {
  JobCore core({"pool.queue_timeout=1ms"});
  const Heard& heard = start_collecting(core);
  std::string_view code = "OK";
  SUBCASE("the worker dies") {
    core.worker(0).die();
  }
  SUBCASE("it is cancelled") {
    CHECK(core.scheduler.stop(heard.id, {ErrorCode::Aborted}));
    code = "ABORTED";
  }
  SUBCASE("the worker gives another value") {
    core.worker(0).give_value("2");
    code = "SANDBOX_VIOLATION";
  }
  SUBCASE("the disk is stuck") {
    CHECK(core.run_until([&] { return !heard.outcomes.empty(); }));
    code = "QUEUE_TIMEOUT";
  }
  core.workspace->asked.at(0)("{}", {});
  REQUIRE(heard.outcomes.size() == 1);
  CHECK(heard.code() == code);
  CHECK(heard.outcomes[0].files.view() == (code == "OK" ? "{}" : ""));
  CHECK(core.scheduler.capacity().active() == 0);
}

}  // namespace sandboxd::test
