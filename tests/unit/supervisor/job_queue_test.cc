#include <random>

#include <doctest/doctest.h>

#include "tests/unit/supervisor/simulated_pool.h"

namespace sandboxd::test {
namespace {

double ratio(SimulatedPool& pool, const std::pair<uid_t, std::string>& one,
             const std::pair<uid_t, std::string>& other) {
  return pool.cpu_ms_of[one] / pool.cpu_ms_of[other];
}

doctest::Approx about(double value) {
  return doctest::Approx(value).epsilon(0.1).scale(0);
}

}  // namespace

TEST_CASE("users get equal CPU time, however long their jobs are") {
  SimulatedPool pool(4);
  pool.submit(1, "", 1000, 500);
  pool.submit(2, "", 50, 8000);
  pool.run_for(100'000);
  CHECK(ratio(pool, {1, ""}, {2, ""}) == about(1));
}

TEST_CASE("a user's labels divide that user's share, and take nothing from another user") {
  SimulatedPool pool(4);
  for (const char* label : {"a", "b", "c"}) pool.submit(1, label, 100, 1000);
  pool.submit(2, "", 100, 2000);
  pool.run_for(50'000);
  CHECK(ratio(pool, {1, "a"}, {1, "c"}) == about(1));
  CHECK(ratio(pool, {2, ""}, {1, "a"}) == about(3));
}

TEST_CASE("weights divide CPU time at both levels") {
  SimulatedPool pool(4, {.tenants = {{"gold", {.weight = 3}}}, .callers = {{"2", {.weight = 2}}}});
  pool.submit(1, "gold", 100, 2000);
  pool.submit(1, "plain", 100, 2000);
  pool.submit(2, "", 100, 4000);
  pool.run_for(100'000);
  CHECK(ratio(pool, {1, "gold"}, {1, "plain"}) == about(3));
  CHECK(ratio(pool, {2, ""}, {1, "plain"}) == about(8));
}

TEST_CASE("a trivial job waits for no more free slots than there are floods, whenever it comes") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const bool by_label = seed % 2 == 0;
    SimulatedPool pool(8);
    const unsigned floods = 1 + random() % 3;
    for (unsigned job = 0; job < 600; ++job) {
      const unsigned flood = job % floods;
      pool.submit(by_label ? 1 : 1 + flood, std::to_string(flood), static_cast<double>(10 + random() % 5000));
    }
    for (int visit = 0; visit < 4; ++visit) {
      for (unsigned steps = 10 + random() % 30; steps > 0; --steps) pool.finish_one();
      const Job& trivial = pool.submit(by_label ? 1 : 9, "trivial", 1);
      for (unsigned freed = 0; freed < floods && !pool.is_running(trivial); ++freed) pool.finish_one();
      REQUIRE(pool.is_running(trivial));
    }
  }
}

TEST_CASE("a tenant that was idle has saved nothing up") {
  SimulatedPool pool(2);
  pool.submit(1, "late", 1);
  pool.submit(1, "steady", 100, 4000);
  pool.run_for(100'000);
  pool.cpu_ms_of.clear();
  pool.submit(1, "late", 100, 1000);
  pool.run_for(10'000);
  CHECK(ratio(pool, {1, "late"}, {1, "steady"}) == about(1));
}

TEST_CASE("a tenant cannot shed its debt by letting its queue run empty") {
  SimulatedPool pool(2);
  pool.submit(1, "steady", 20, 20'000);
  for (int burst = 0; burst < 20; ++burst) {
    pool.submit(1, "bursty", 2000, 2);
    for (int ended = 0; ended < 2;) ended += pool.finish_one().request.tenant == "bursty" ? 1 : 0;
  }
  CHECK(ratio(pool, {1, "bursty"}, {1, "steady"}) == about(1));
}

TEST_CASE("a new label for every job does not starve a label that stays") {
  SimulatedPool pool(2);
  pool.submit(1, "steady", 100, 1000);
  for (int label = 0; label < 4; ++label) pool.submit(1, "first " + std::to_string(label), 100);
  int steady_jobs = 0;
  for (int label = 0; label < 1000; ++label) {
    if (pool.finish_one().request.tenant == "steady") {
      ++steady_jobs;
    } else {
      pool.submit(1, std::to_string(label), 100);
    }
  }
  // It is one of five that are waiting at any time.
  CHECK(steady_jobs > 150);
}

TEST_CASE("caps on active jobs hold at both levels, and leave the other slots to others") {
  SimulatedPool pool(
      8, {.user = {.max_active = 3}, .tenant = {.max_active = 2}, .callers = {{"2", {.max_active = 0}}}});
  pool.submit(1, "a", 100, 10);
  CHECK(pool.running() == 2);
  pool.submit(1, "b", 100, 10);
  CHECK(pool.running() == 3);
  for (const char* label : {"a", "b"}) pool.submit(2, label, 100, 10);
  CHECK(pool.running() == 7);
}

TEST_CASE("caps on queued jobs hold at both levels") {
  SimulatedPool pool(0, {.user = {.max_queued = 3}, .tenant = {.max_queued = 2}});
  pool.submit(1, "a", 1, 2);
  CHECK(pool.queue.cap_passed_by(SimulatedPool::make_job(1, "a"), 0) ==
        "This tenant's queue is full: its limit is 2.");
  CHECK_FALSE(pool.queue.cap_passed_by(SimulatedPool::make_job(1, "a"), 1));
  pool.submit(1, "b", 1);
  CHECK(pool.queue.cap_passed_by(SimulatedPool::make_job(1, "c"), 0) ==
        "This user's queue is full: its limit is 3.");
  CHECK_FALSE(pool.queue.cap_passed_by(SimulatedPool::make_job(2, "a"), 0));
}

TEST_CASE("a full queue gives up the newest job of whoever holds the most, for others only") {
  SimulatedPool pool(0);
  const Job& newest = pool.submit(1, "flood", 1, 5);
  pool.submit(2, "", 1, 4);
  const auto displaced_by = [&](uid_t uid, const char* tenant) {
    return pool.queue.job_to_displace(SimulatedPool::make_job(uid, tenant), &Share::queued);
  };
  CHECK(displaced_by(3, "") == &newest);
  CHECK(displaced_by(1, "quiet") == &newest);
  CHECK(displaced_by(1, "flood") == nullptr);
  CHECK(displaced_by(2, "") == nullptr);
}

TEST_CASE("whatever comes in, each job starts once, in order within its tenant, and no slot idles") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    constexpr std::size_t kSlots = 1;
    SimulatedPool pool(kSlots);
    std::map<std::pair<uid_t, std::string>, Clock::time_point> last_ended;
    std::int64_t open = 0;
    for (int step = 0; step < 3000 || open > 0; ++step) {
      if (step < 3000 && (open == 0 || random() % 2 == 0)) {
        Job& job =
            pool.submit(random() % 3, std::to_string(random() % 100), static_cast<double>(random() % 500));
        const bool is_cancelled = !pool.is_running(job) && random() % 10 == 0;
        is_cancelled ? pool.queue.remove(job) : void(++open);
      } else {
        const Job& job = pool.finish_one();
        --open;
        const bool is_in_order = std::exchange(last_ended[{*job.owner.uid, job.request.tenant}],
                                               job.accepted_at) < job.accepted_at;
        REQUIRE(is_in_order);
      }
      REQUIRE(pool.running() == std::min<std::size_t>(kSlots, open));
      REQUIRE(pool.queue.size() + pool.running() == open);
    }
  }
}

}  // namespace sandboxd::test
