#pragma once

#include <optional>

#include "supervisor/model/outcome.h"

namespace sandboxd {

// What an outcome says of time, in milliseconds. A job that was refused, or never left the queue, has no
// figure for what it did not do, or refusals would make an overloaded daemon look fast.
struct Timings {
  explicit Timings(const Stats& stats) : cpu(stats.cpu_ms) {
    if (stats.wall_ms > 0) wall = stats.wall_ms;
    if (wall || stats.queue_ms > 0) queue = stats.queue_ms;
  }

  std::optional<double> queue;
  std::optional<double> wall;
  std::optional<double> cpu;
};

}  // namespace sandboxd
