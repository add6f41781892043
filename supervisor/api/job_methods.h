#pragma once

#include "supervisor/api/call.h"
#include "supervisor/jobs/scheduler.h"
#include "supervisor/log/logger.h"
#include "supervisor/workspace/workspaces.h"

namespace sandboxd {

// `execute`, `cancel`, `jobs` and `kill`.
void add_job_methods(Methods& methods, Scheduler& scheduler, Workspaces& workspaces, const Config& config,
                     Logger& log);

}  // namespace sandboxd
