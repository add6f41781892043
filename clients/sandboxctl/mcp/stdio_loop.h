#pragma once

#include "clients/sandboxctl/mcp/tools.h"
#include "clients/sandboxctl/mcp/wrapping/server_list.h"

namespace sandboxd::cli {

// Serves an agent on stdin and stdout, until stdin closes. Its jobs, sessions and wrapped servers end with
// it.
Result<> serve_mcp(const CommonOptions& common, const ToolOptions& options, std::vector<ServerEntry> servers);

}  // namespace sandboxd::cli
