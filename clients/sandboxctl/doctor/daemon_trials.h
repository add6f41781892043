#pragma once

#include <string>

#include "clients/sandboxctl/doctor/finding.h"
#include "clients/sandboxctl/doctor/fixes.h"

namespace sandboxd::cli {

// Sends the daemon small jobs that its limits should stop, and looks at the worker of another in /proc.
Findings try_daemon(const HostFacts& host, const std::string& socket);

}  // namespace sandboxd::cli
