#include "supervisor/workspace/disk_threads.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include "base/units.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

bool runs_soon(const DiskThreads& threads, const DiskUser& user) {
  const auto ran = std::make_shared<std::promise<void>>();
  threads.make_lane()->post(user, [ran](DiskTurn&) { ran->set_value(); });
  return ran->get_future().wait_for(kPatience) == std::future_status::ready;
}

}  // namespace

TEST_CASE("a lane runs its tasks in order, and a stuck one holds up no other") {
  DiskThreads threads;
  std::promise<void> release;
  std::vector<int> order;
  const auto stuck = threads.make_lane();
  stuck->post({}, [&](DiskTurn&) { release.get_future().wait(); });
  for (int count = 0; count < 1000; ++count)
    stuck->post({}, [&order, count](DiskTurn&) { order.push_back(count); });
  CHECK(runs_soon(threads, {}));
  CHECK(order.empty());
  release.set_value();
  threads.stop();
  CHECK(order.size() == 1000);
  CHECK(std::ranges::is_sorted(order));
}

TEST_CASE("however many of one tenant's tasks are stuck, another tenant's runs") {
  DiskThreads threads;
  std::latch release(1);
  for (int lane = 0; lane < 50; ++lane)
    threads.make_lane()->post({"1", "a"}, [&](DiskTurn&) { release.wait(); });
  CHECK(runs_soon(threads, {"1", "b"}));
  release.count_down();
  threads.stop();
}

TEST_CASE("endless tasks of any number of one caller's tenants give way to another caller's") {
  DiskThreads threads;
  std::atomic<bool> is_over = false;
  std::atomic<int> begun = 0;
  std::atomic<int> ended = 0;
  for (int tenant = 0; tenant < 50; ++tenant) {
    threads.make_lane()->post({"1", std::to_string(tenant)}, [&](DiskTurn& turn) {
      for (++begun; !is_over; turn.yield(kMiB)) std::this_thread::sleep_for(std::chrono::microseconds(200));
      ++ended;
    });
  }
  CHECK(eventually([&] { return begun == DiskQueue::kMostBegunOfCaller; }));
  CHECK(runs_soon(threads, {"2", ""}));
  is_over = true;
  threads.stop();
  CHECK(ended == 50);
}

}  // namespace sandboxd::test
