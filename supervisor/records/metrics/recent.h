#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>

#include "supervisor/io/event_loop.h"
#include "supervisor/model/outcome.h"

namespace sandboxd {

// Percentiles of durations in fixed memory, to within about 2%.
class Distribution {
 public:
  void add(double milliseconds);
  void merge(const Distribution& other);

  // The value that `fraction` of them do not exceed; nothing if there are none.
  std::optional<double> percentile(double fraction) const;

 private:
  static constexpr int kStepsInDoubling = 16;
  // From a microsecond to more than two hours.
  std::array<std::uint32_t, std::size_t{33} * kStepsInDoubling> counts_{};
  std::uint64_t count_ = 0;
  double largest_ = 0;
};

// "OK", or the error's code.
std::string_view code_of(const Outcome& outcome);

// The jobs that ended in the last minute.
class RecentJobs {
 public:
  struct Summary {
    std::map<std::string_view, std::uint64_t> outcomes;
    Distribution queue;
    Distribution wall;
    Distribution cpu;
  };

  static constexpr std::chrono::seconds kWindow{60};

  void add(const Outcome& outcome, Clock::time_point now);
  Summary summary(Clock::time_point now) const;

 private:
  // Oldest first. Each holds the jobs of one second.
  std::deque<std::pair<Clock::time_point, Summary>> slices_;
};

}  // namespace sandboxd
