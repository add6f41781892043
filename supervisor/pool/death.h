#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "policy/cgroup/slot.h"
#include "supervisor/process/children.h"

namespace sandboxd {

enum class DeathCause : std::uint8_t {
  // The supervisor's doing. A worker is retired when it has given its answer, or is no longer wanted.
  Retired,
  Timeout,
  Cancelled,
  // Its job was ended for another reason, such as the end of a drain.
  Stopped,
  FailedStart,
  // The supervisor's doing, or seccomp's.
  Violation,
  // Not the supervisor's doing.
  OomOwnCap,
  OomHost,
  Killed,
  Crash,
};

// As metrics name them.
constexpr auto kDeathCauses =
    std::to_array<std::string_view>({"retired", "timeout", "cancelled", "stopped", "failed_start",
                                     "violation", "oom_own_cap", "oom_host", "killed", "crash"});
static_assert(kDeathCauses.size() == std::to_underlying(DeathCause::Crash) + 1);

// All the evidence about how a worker ended.
struct Death {
  Exit exit;
  // Nothing where the worker had no cgroup.
  std::optional<OomEvidence> oom;
  bool killed_by_supervisor = false;
  // It had not read all that it was sent.
  bool left_input_unread = false;
  // By its own account.
  std::optional<int> forbidden_syscall;

  // For a death that the supervisor did not cause.
  DeathCause cause() const;
};

}  // namespace sandboxd
