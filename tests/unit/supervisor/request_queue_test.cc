#include "supervisor/services/network/request_queue.h"

#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("neither a tenant nor a caller's many labels can take all of the broker's places") {
  RequestQueue queue;
  std::uint64_t next = 0;
  const auto admitted_of = [&](const RequestQueue::Party& party, int count) {
    const std::int64_t before = queue.open();
    for (; count > 0; --count) queue.push(party, ++next);
    while (queue.admit(100)) {
    }
    return queue.open() - before;
  };
  CHECK(admitted_of({"1", "flood"}, 200) == 50);
  for (int label = 0; label < 100; ++label) admitted_of({"1", std::to_string(label)}, 1);
  CHECK(queue.open() == 75);
  CHECK(admitted_of({"2", ""}, 5) == 5);
}

TEST_CASE("a place that comes free goes to the tenant with the fewest open") {
  RequestQueue queue;
  for (const std::uint64_t request : {1, 2, 3}) queue.push({"1", "a"}, request);
  CHECK(queue.admit(10) == 1);
  queue.push({"1", "b"}, 4);
  CHECK(queue.admit(10) == 4);
  queue.remove({"1", "a"}, 2);
  queue.remove({"1", "a"}, 1);
  CHECK(queue.admit(10) == 3);
  CHECK((queue.open() == 2 && queue.queued() == 0));
}

}  // namespace sandboxd::test
