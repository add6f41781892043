#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/units.h"

// The values of `isolation: "tenant"`, where a worker is rewound after each job and used again.
namespace sandboxd {

// The most that a worker keeps of its pages as they were.
constexpr std::int64_t kLargestSavedBytes = 32 * kMiB;
// What that can cost, since each page that was written is there twice.
constexpr std::int64_t kRewindingBytes = 2 * kLargestSavedBytes;

// What a job did that keeps its worker from being rewound.
enum class Obstacle : std::uint32_t {
  None,
  // It changed a mapping that the worker was forked with, in a way that cannot be undone.
  Mapping,
  // It wrote to more of those mappings than kLargestSavedBytes.
  Pages,
};

// Why a worker is used no more.
enum class Retirement : std::uint8_t {
  Mapping,
  Pages,
  // Its job timed out, was cancelled, or ended it.
  Interrupted,
  // A reply crossed with the end of its job, and lies in its socket.
  Unread,
  Jobs,
  Age,
  // Another tenant needed its place, or jobs its memory.
  Evicted,
  // Its template was replaced, or the configuration reloaded.
  Outdated,
  // It died between jobs, or did not rewind in time.
  Lost,
};

// As metrics name them.
constexpr auto kRetirements = std::to_array<std::string_view>(
    {"mapping", "pages", "interrupted", "unread", "jobs", "age", "evicted", "outdated", "lost"});
static_assert(kRetirements.size() == std::to_underlying(Retirement::Lost) + 1);

}  // namespace sandboxd
