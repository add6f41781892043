#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clients/sandboxctl/mcp/tools.h"

// The tools' JSON schemas.
namespace sandboxd::cli {

// `profiles` are the daemon's.
JsonObject run_input_schema(const Runner& runner, const std::vector<std::string>& profiles,
                            bool takes_session);
JsonObject run_output_schema();
JsonObject search_input_schema();

}  // namespace sandboxd::cli
