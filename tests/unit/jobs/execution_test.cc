#include "tests/unit/jobs/fakes.h"

namespace sandboxd::test {

TEST_CASE("a job's value is its one outcome, and its worker is then dropped") {
  JobCore core;
  const Heard& job = core.submit();
  CHECK(core.worker(0).received.at(0).job == 1);
  core.worker(0).give_value("42");
  REQUIRE(job.outcomes.size() == 1);
  CHECK(job.outcomes[0].value.view() == "42");
  CHECK(core.worker(0).is_retired);
}

TEST_CASE("the first verdict stands, and the outcome waits for the worker's death and its last log entry") {
  JobCore core;
  const Heard& job = core.submit();
  CHECK(core.scheduler.stop(job.id, {ErrorCode::Aborted, "first"}));
  CHECK_FALSE(core.scheduler.stop(job.id, {ErrorCode::Unavailable, "second"}));
  CHECK(core.worker(0).killed_for == DeathCause::Cancelled);
  core.worker(0).say(FrameKind::Log, LogPart{}, "last");
  core.worker(0).give_value("1");
  CHECK(job.outcomes.empty());
  core.worker(0).die();
  REQUIRE(job.code() == "ABORTED");
  CHECK_CONTAINS(job.outcomes[0].logs.str(), "last");
}

TEST_CASE("a job is retryable until it has made a call that may have had an effect") {
  for (const bool calls_tool : {false, true}) {
    JobCore core;
    const Heard& job = core.submit();
    core.worker(0).say(FrameKind::Call, CallPart{.service = ServiceKind::Files, .head_bytes = 1}, "a");
    if (calls_tool) core.worker(0).call_tool(0);
    core.worker(0).die({.exit = {.signal = SIGTERM}});
    REQUIRE(job.code() == "WORKER_CRASHED");
    CHECK(job.outcomes[0].error->retryable == !calls_tool);
  }
}

TEST_CASE("calls that are open when a job ends are cancelled, and their answers go nowhere") {
  JobCore core;
  const Heard& job = core.submit();
  for (const std::uint32_t number : {0, 1}) core.worker(0).call_tool(number);
  for (int twice = 0; twice < 2; ++twice) job.answer(0);
  core.worker(0).give_value("1");
  job.answer(1);
  CHECK(core.worker(0).received.size() == 2);
  CHECK(job.cancelled_calls == 1);
  CHECK(job.outcomes.at(0).stats.tool_calls == 2);
  CHECK_CONTAINS(job.outcomes[0].logs.str(), "ended before the tool");
}

TEST_CASE("many open calls are cancelled over several turns of the loop, and the outcome follows the last") {
  for (const bool worker_dies : {false, true}) {
    JobCore core;
    const Heard& job = core.submit();
    for (std::uint32_t number = 0; number < 1000; ++number) core.worker(0).call_tool(number);
    core.worker(0).give_value("1");
    CHECK(job.outcomes.empty());
    job.answer(999);
    CHECK(core.worker(0).received.size() == 1);
    if (worker_dies) core.worker(0).die();
    REQUIRE(core.run_until([&] { return !job.outcomes.empty(); }));
    CHECK(job.cancelled_calls == 999);
    CHECK(job.outcomes[0].value.view() == "1");
  }
}

TEST_CASE("a call past the job's limit breaks the protocol") {
  JobCore core({"limits.max_tool_calls=1"});
  const Heard& job = core.submit();
  for (const std::uint32_t number : {0, 1}) core.worker(0).call_tool(number);
  core.worker(0).die();
  CHECK(job.tool_calls.size() == 1);
  CHECK(job.code() == "SANDBOX_VIOLATION");
}

TEST_CASE("a worker is not read while its client is congested with tool calls") {
  JobCore core;
  Heard& job = core.submit();
  job.is_congested = true;
  core.worker(0).call_tool(0);
  CHECK_FALSE(core.worker(0).is_reading);
  core.scheduler.resume(job.id);
  CHECK(core.worker(0).is_reading);
}

}  // namespace sandboxd::test
