#pragma once

#include <string>
#include <vector>

#include "policy/config/config.h"

namespace sandboxd {

// Protects this process, and checks that the host lets it control its workers. Gives a warning for each
// weakness that the daemon can live with. Call it before any thread or child is started, as they inherit it.
Result<std::vector<std::string>> set_up_host(const Config::Confinement& settings);

}  // namespace sandboxd
