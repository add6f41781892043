#pragma once

#include "supervisor/api/call.h"
#include "supervisor/records/history/history.h"

namespace sandboxd {

// `history` and `metrics`.
void add_history_methods(Methods& methods, History& jobs);

}  // namespace sandboxd
