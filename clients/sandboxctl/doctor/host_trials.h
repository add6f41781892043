#pragma once

#include "clients/sandboxctl/doctor/finding.h"
#include "clients/sandboxctl/doctor/fixes.h"

namespace sandboxd::cli {

// Confines children of this process with the worker's own functions, and has each try what its layer should
// stop. They aim only at a file, a socket and a cgroup that are made for the purpose, and removed again.
Findings try_host(const HostFacts& host);

}  // namespace sandboxd::cli
