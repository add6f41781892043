#pragma once

#include "supervisor/jobs/job.h"
#include "supervisor/log/logger.h"

namespace sandboxd {

// A user error is a warning and a system error is an error. No record holds code, data or a script's words.
void log_outcome(Logger& log, const Job& job, const Outcome& outcome);

}  // namespace sandboxd
