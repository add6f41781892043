#pragma once

#include <algorithm>
#include <chrono>

namespace sandboxd {

// The waits between attempts that keep failing: none after the first failure, then doubling up to a cap.
class Backoff {
 public:
  std::chrono::milliseconds next_delay() {
    const auto delay = delay_;
    delay_ = std::clamp(2 * delay_, kShortest, kLongest);
    return delay;
  }

  void reset() { delay_ = {}; }

 private:
  static constexpr std::chrono::milliseconds kShortest{50};
  static constexpr std::chrono::milliseconds kLongest{5000};

  std::chrono::milliseconds delay_{};
};

}  // namespace sandboxd
