#pragma once

#include "policy/limits.h"
#include "supervisor/api/document.h"

namespace sandboxd {

// The params of `execute` for those of `trial`. A trial is left out of the history and the metrics, so its
// code and limits are the daemon's own: the caller chooses only which one, and a label.
Result<Members> execute_params_for_trial(const Members& members, const Limits& ceilings);

}  // namespace sandboxd
