#pragma once

#include "base/result.h"
#include "policy/spectre_mitigations.h"

namespace sandboxd {

// Since Linux 5.16, seccomp no longer turns these on. They hold for this thread and all that it starts, and
// cannot be undone. A processor that does not need one counts as mitigated.
Result<> restrict_speculation(SpectreMitigations wanted);

}  // namespace sandboxd
