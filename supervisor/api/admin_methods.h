#pragma once

#include "supervisor/api/call.h"
#include "supervisor/api/control.h"
#include "supervisor/pool/pools.h"

namespace sandboxd {

// `status`, `config.get`, `reload`, `restart` and `drain`.
void add_admin_methods(Methods& methods, const Config& config, Control& control, Pools& pools);

}  // namespace sandboxd
