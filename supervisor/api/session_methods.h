#pragma once

#include "supervisor/api/call.h"
#include "supervisor/jobs/scheduler.h"
#include "supervisor/jobs/sessions.h"
#include "supervisor/pool/pools.h"
#include "supervisor/workspace/workspaces.h"

namespace sandboxd {

// All of it outlives the methods.
struct SessionServices {
  const Config& config;
  Pools& pools;
  Sessions& sessions;
  Scheduler& scheduler;
  Workspaces& workspaces;
};

// `session.open`, `session.close`, `session.kill` and `sessions`.
void add_session_methods(Methods& methods, const SessionServices& services);

}  // namespace sandboxd
