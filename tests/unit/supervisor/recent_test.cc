#include "supervisor/records/metrics/recent.h"

#include <csignal>

#include <doctest/doctest.h>

#include "supervisor/pool/death.h"

namespace sandboxd::test {

using namespace std::chrono_literals;

TEST_CASE("percentiles are within a few percent, from microseconds to an hour") {
  for (const double unit : {0.01, 1.0, 3600.0}) {
    Distribution values;
    for (int step = 1; step <= 1000; ++step) values.add(step * unit);
    for (const double fraction : {0.5, 0.9, 0.99})
      CHECK(values.percentile(fraction).value_or(0) / unit ==
            doctest::Approx(fraction * 1000).epsilon(0.025));
    CHECK(values.percentile(1) == 1000 * unit);
  }
}

TEST_CASE("a job leaves the recent figures after a minute") {
  RecentJobs recent;
  const Clock::time_point start;
  recent.add({.stats = {.wall_ms = 900}}, start);
  recent.add({.stats = {.wall_ms = 5}}, start + 30s);
  CHECK(recent.summary(start + 59s).wall.percentile(1) == 900);
  CHECK(recent.summary(start + 61s).wall.percentile(1) == 5);
  CHECK(recent.summary(start + 61s).outcomes["OK"] == 1);
  CHECK(!recent.summary(start + 91s).wall.percentile(1));
}

TEST_CASE("an OOM kill at a worker's own cap is told from the host running out") {
  const auto cause = [](OomEvidence oom) { return Death{.exit = {.signal = SIGKILL}, .oom = oom}.cause(); };
  CHECK(cause({.killed = true, .own_cap_hit = true}) == DeathCause::OomOwnCap);
  CHECK(cause({.killed = true}) == DeathCause::OomHost);
  CHECK(cause({}) == DeathCause::Killed);
}

}  // namespace sandboxd::test
