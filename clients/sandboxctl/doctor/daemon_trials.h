#pragma once

#include <string>

#include "clients/sandboxctl/doctor/finding.h"
#include "clients/sandboxctl/doctor/fixes.h"
#include "clients/sandboxctl/options/command.h"

namespace sandboxd::cli {

// Sends the daemon small jobs that its limits should stop, and looks at the worker of another in /proc.
Findings try_daemon(const HostFacts& host, const std::string& socket);

// The same by `url`, as far as it can be done without a worker's /proc.
Findings try_remote_daemon(const HostFacts& host, const std::string& url, const CommonOptions& common);

}  // namespace sandboxd::cli
