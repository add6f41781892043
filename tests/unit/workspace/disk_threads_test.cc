#include "supervisor/workspace/disk_threads.h"

#include <algorithm>
#include <future>

#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("a lane runs its tasks in order, and a stuck one holds up no other") {
  DiskThreads threads;
  std::promise<void> release;
  std::vector<int> order;
  const auto stuck = threads.make_lane();
  stuck->post([&] { release.get_future().wait(); });
  for (int count = 0; count < 1000; ++count) stuck->post([&order, count] { order.push_back(count); });
  std::promise<void> ran;
  threads.make_lane()->post([&] { ran.set_value(); });
  CHECK(ran.get_future().wait_for(kPatience) == std::future_status::ready);
  CHECK(order.empty());
  release.set_value();
  threads.stop();
  CHECK(order.size() == 1000);
  CHECK(std::ranges::is_sorted(order));
}

}  // namespace sandboxd::test
