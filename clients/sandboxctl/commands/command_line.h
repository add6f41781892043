#pragma once

#include "clients/sandboxctl/options/command.h"

namespace sandboxd::cli {

// The option that every command accepts.
std::vector<Option> common_options(CommonOptions& common);

// Parses the arguments, and runs the command that they name.
ExitStatus run_command_line(const Commands& commands, int argc, const char* const* argv);

}  // namespace sandboxd::cli
