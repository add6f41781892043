#pragma once

#include <cstdint>
#include <functional>

#include "base/units.h"

namespace sandboxd {

// A long operation calls this between its steps, with the memory that it holds, and may be made to wait there
// while other tenants use the disk. It must hold no lock that they need.
using Checkpoint = std::function<void(std::int64_t held_bytes)>;

// For work that has the disk to itself.
inline void never_pause(std::int64_t /*held_bytes*/) {}

// The most that one step reads or writes.
constexpr std::int64_t kDiskStepBytes = 512 * kKiB;

}  // namespace sandboxd
