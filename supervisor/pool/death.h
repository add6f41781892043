#pragma once

#include <optional>

#include "policy/cgroup/slot.h"
#include "supervisor/io/children.h"

namespace sandboxd {

// All the evidence about how a worker ended.
struct Death {
  Exit exit;
  // Nothing where the worker had no cgroup.
  std::optional<OomEvidence> oom;
  bool killed_by_supervisor = false;
  // It had not read all that it was sent.
  bool left_input_unread = false;
};

}  // namespace sandboxd
