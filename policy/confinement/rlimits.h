#pragma once

#include <cstdint>

#include "base/result.h"

// Each sets the hard limit, which a process without capabilities can never raise again.
namespace sandboxd {

constexpr std::int64_t kStackBytes = std::int64_t{8} << 20;

// No core dumps, files or locked memory, and a bounded stack.
Result<> limit_template();

// No further descriptors or processes.
Result<> limit_worker();

// All private writable memory: heap, buffers and Wasm alike. RLIMIT_AS is of no use, as V8 reserves
// gigabytes that it never touches.
Result<> limit_data(std::int64_t bytes);

// A backstop in whole seconds, for when the supervisor cannot watch the CPU clock.
Result<> limit_cpu(std::int64_t milliseconds);

}  // namespace sandboxd
