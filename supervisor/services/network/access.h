#pragma once

#include <expected>

#include "policy/config/config.h"
#include "supervisor/model/caller.h"
#include "supervisor/model/outcome.h"

namespace sandboxd {

// The network of that name, if `caller` may use it. It is valid until the next reload.
std::expected<const Network*, Error> select_network(const Config& config, std::string_view name,
                                                    const Caller& caller);

}  // namespace sandboxd
