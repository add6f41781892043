#pragma once

#include "clients/sandboxctl/mcp/tools.h"
#include "ipc/json/value.h"

namespace sandboxd::cli {

// What the daemon has said. Each is empty where it could not be asked.
struct SandboxFacts {
  JsonValue status;
  // `describe`, without tools and with those of the wrapped servers.
  JsonValue described;
  JsonValue with_tools;
  // A sentence on the wrapped servers, if there are any.
  std::string wrapped;
};

// The `tools` of `tools/list`, in that version of the protocol.
JsonArray define_tools(const SandboxFacts& facts, const ToolOptions& options, std::string_view version);

}  // namespace sandboxd::cli
