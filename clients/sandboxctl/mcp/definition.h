#pragma once

#include "clients/sandboxctl/mcp/tool.h"

namespace sandboxd::cli {

// The tool's entry in `tools/list`, from the results of `status` and `describe`. Either may be empty.
JsonObject define_tool(const JsonValue& status, const JsonValue& described, const ToolOptions& options);

}  // namespace sandboxd::cli
