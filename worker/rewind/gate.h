#pragma once

#include <cstdint>

#include "policy/confinement/seccomp.h"

// A worker that is rewound must see every syscall that changes its mappings or has the kernel write to its
// memory. libc makes some of them itself, past any override, so a filter turns them all into SIGSYS. Only a
// call through this gate reaches the kernel. The filter is for bookkeeping, and confines nothing.
namespace sandboxd {

// The si_errno of that SIGSYS.
constexpr std::uint16_t kWatchedCallTag = 1;

SeccompFilter filter_for_watched_calls();

// Gives a negative errno on failure.
extern "C" long call_through_gate(long number, std::uintptr_t first = 0, std::uintptr_t second = 0,
                                  std::uintptr_t third = 0, std::uintptr_t fourth = 0,
                                  std::uintptr_t fifth = 0, std::uintptr_t sixth = 0);

}  // namespace sandboxd
