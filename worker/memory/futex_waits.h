#pragma once

#include <chrono>
#include <functional>
#include <optional>

// The process has one thread, so nothing can end a wait on a futex but its timeout. Atomics.wait and
// WebAssembly's memory.atomic.wait both come to such a wait, and V8 offers no hook for either.
namespace sandboxd {

// Is given no time for a wait without a timeout. It may return early.
using Sleeper = std::function<void(std::optional<std::chrono::nanoseconds>)>;

// From now on `sleeper` does these waits, in place of the kernel.
void divert_futex_waits(Sleeper sleeper);

// For the arguments of a futex call. False if it is no wait, or waits are not diverted.
bool sleep_for_futex(long operation, const timespec* timeout);

}  // namespace sandboxd
