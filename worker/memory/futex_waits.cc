#include "worker/memory/futex_waits.h"

#include <linux/futex.h>

#include <algorithm>
#include <ctime>

namespace sandboxd {
namespace {

// The overrides of libc take no argument of ours.
const Sleeper* diversion = nullptr;

std::chrono::nanoseconds to_duration(const timespec& time) {
  constexpr std::int64_t kLongestSeconds = std::int64_t{1} << 32;
  return std::chrono::seconds(std::min(time.tv_sec, kLongestSeconds)) +
         std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

void divert_futex_waits(Sleeper sleeper) {
  diversion = new Sleeper(std::move(sleeper));
}

bool sleep_for_futex(long operation, const timespec* timeout) {
  const long command = operation & FUTEX_CMD_MASK;
  if (diversion == nullptr || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET)) return false;
  if (timeout == nullptr) {
    (*diversion)(std::nullopt);
    return true;
  }
  // FUTEX_WAIT takes a duration, and the other a point in time.
  timespec now{};
  if (command == FUTEX_WAIT_BITSET)
    ::clock_gettime((operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now);
  const auto left = to_duration(*timeout) - to_duration(now);
  if (left.count() > 0) (*diversion)(left);
  return left.count() > 0;
}

}  // namespace sandboxd
