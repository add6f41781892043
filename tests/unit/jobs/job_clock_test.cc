#include "supervisor/jobs/job_clock.h"

#include <random>

#include "tests/support/checks.h"

namespace sandboxd::test {

using namespace std::chrono_literals;

constexpr Clock::time_point kStart;
constexpr auto kNoTimer = Clock::time_point::max();

TEST_CASE("waiting on tools draws on toolWaitMs where it is set, and else on the timeout") {
  JobClock apart({.timeout_ms = 100, .tool_wait_ms = 1000}, kStart, 1h);
  JobClock together({.timeout_ms = 100}, kStart, 1h);
  for (JobClock* clock : {&apart, &together}) clock->begin_wait(kStart + 50ms, kNoTimer, true);
  CHECK(together.exceeded(kStart + 100ms, 50ms) == TimeLimit::Wall);
  CHECK_FALSE(apart.exceeded(kStart + 1049ms, 50ms));
  CHECK(apart.exceeded(kStart + 1050ms, 50ms) == TimeLimit::ToolWait);
  apart.end_wait(kStart + 550ms);
  CHECK_FALSE(apart.exceeded(kStart + 599ms, 99ms));
  CHECK(apart.exceeded(kStart + 600ms, 100ms) == TimeLimit::Wall);
}

TEST_CASE("time without CPU, a wait or a call to show for it is the host's, however long") {
  JobClock clock({.timeout_ms = 100}, kStart, 10s);
  CHECK_FALSE(clock.exceeded(kStart + 9s, 2ms));
  CHECK(clock.exceeded(kStart + 11s, 2ms) == TimeLimit::Delay);

  SUBCASE("a timer that is served late") {
    clock.begin_wait(kStart, kStart + 50ms, false);
    clock.end_wait(kStart + 5s);
    CHECK(clock.own(kStart + 5s, {}) / 1ms == 50);
  }
  SUBCASE("a call that waited behind others") {
    clock.charge_call(5s, 30ms, 10ms);
    CHECK(clock.own(kStart + 5s, 10ms) / 1ms == 30);
  }
}

TEST_CASE("whatever a script does, a limit is seen in the millisecond in which it is passed") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto up_to = [&](unsigned most) { return static_cast<std::int64_t>(random() % most); };
    Clock::time_point now;
    Clock::duration cpu{};
    JobClock clock(
        {.timeout_ms = 1 + up_to(500), .tool_wait_ms = up_to(2) * up_to(500), .cpu_ms = 1 + up_to(500)}, now,
        1h);
    Clock::time_point check = clock.next_check(now, cpu);
    while (!clock.exceeded(now, cpu)) {
      if (now >= check) check = clock.next_check(now, cpu);
      const bool waits = up_to(2) == 0;
      if (waits) clock.begin_wait(now, kNoTimer, true);
      cpu += waits ? 0ms : 1ms;
      now += 1ms;
      clock.end_wait(now);
    }
    CHECK(check < now + 1ms);
  }
}

}  // namespace sandboxd::test
