#pragma once

#include "clients/sandboxctl/mcp/attachments.h"
#include "clients/sandboxctl/mcp/tools.h"

// What a model sent to a tool. An error is a sentence for the model.
namespace sandboxd::cli {

struct RunArguments {
  std::string code;
  std::string profile;
  // Empty for none.
  std::string session;
  std::vector<std::string> collect;
  // The params of `execute` that say all of this, but for the session.
  JsonObject params;
};

Result<RunArguments> parse_run_arguments(const Runner& runner, std::string_view json, bool takes_session,
                                         const Attachments& attachments);

// The params of `tools.search`, but for the tools.
Result<JsonObject> parse_search_arguments(std::string_view json);

}  // namespace sandboxd::cli
