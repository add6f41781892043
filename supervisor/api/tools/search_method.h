#pragma once

#include "policy/config/config.h"
#include "supervisor/api/tools/reading.h"

namespace sandboxd {

// `tools.search`: the declarations of the tools that best fit a query.
void search_tools(ToolReading& reading, const Config& config, const Call& call, const Members& members);

}  // namespace sandboxd
