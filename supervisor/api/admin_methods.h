#pragma once

#include "supervisor/api/call.h"
#include "supervisor/daemon/lifecycle.h"

namespace sandboxd {

// `config.get`, `reload`, `restart` and `drain`.
void add_admin_methods(Methods& methods, const LiveConfig& config, Lifecycle& lifecycle, Pools& pools);

}  // namespace sandboxd
