#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace sandboxd {

// Durations since the daemon started, in Prometheus's buckets.
struct Histogram {
  // In seconds, from a warm worker's fastest answer to the longest time limit.
  static constexpr std::array kBounds{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01,
                                      0.025,  0.05,    0.1,    0.25,  0.5,    1.0,   2.5,
                                      5.0,    10.0,    30.0,   60.0,  300.0,  3600.0};

  void add(double seconds) {
    ++counts[static_cast<std::size_t>(std::ranges::lower_bound(kBounds, seconds) - kBounds.begin())];
    sum += seconds;
  }

  // Of the values up to each bound and above the one before. The last has the rest.
  std::array<std::uint64_t, kBounds.size() + 1> counts{};
  double sum = 0;
};

}  // namespace sandboxd
