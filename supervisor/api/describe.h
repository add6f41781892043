#pragma once

#include "policy/config/config.h"
#include "supervisor/api/call.h"
#include "supervisor/pool/pools.h"

namespace sandboxd {

// `describe`: what a script will find, as the profile's template reported it. Also `tools.search`. The other
// arguments must outlive `methods`.
void add_describe_methods(Methods& methods, EventLoop& loop, const Pools& pools, const Config& config);

}  // namespace sandboxd
