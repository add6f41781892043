#pragma once

#include "supervisor/service/lifecycle.h"

namespace sandboxd {

// Runs the supervisor until it is told to stop, and gives the exit status.
int run_daemon(LiveConfig& config, Audience audience);

}  // namespace sandboxd
