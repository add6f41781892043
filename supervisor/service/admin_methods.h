#pragma once

#include "supervisor/rpc/call.h"
#include "supervisor/service/lifecycle.h"

namespace sandboxd {

// `config.get`, `reload`, `restart` and `drain`.
void add_admin_methods(Methods& methods, const LiveConfig& config, Lifecycle& lifecycle, Pools& pools);

}  // namespace sandboxd
