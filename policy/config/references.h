#pragma once

#include "policy/config/config.h"

namespace sandboxd {

// Whether the user, the group and the token files that `config` names are there, and usable.
Result<> check_references(const Config& config);

}  // namespace sandboxd
