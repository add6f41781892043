#pragma once

#include "supervisor/daemon/lifecycle.h"

namespace sandboxd {

// The exit status for bad arguments or a bad configuration, after which systemd does not try again.
constexpr int kUsageError = 2;

// Runs the supervisor until it is told to stop, and gives the exit status.
int run_daemon(LiveConfig& config, Audience audience);

}  // namespace sandboxd
