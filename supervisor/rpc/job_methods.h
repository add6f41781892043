#pragma once

#include "supervisor/jobs/scheduler.h"
#include "supervisor/log/logger.h"
#include "supervisor/rpc/call.h"

namespace sandboxd {

// `execute`, `cancel`, `jobs` and `kill`.
void add_job_methods(Methods& methods, Scheduler& scheduler, const Config& config, Logger& log);

}  // namespace sandboxd
