#pragma once

#include "clients/sandboxctl/options/command.h"

namespace sandboxd::cli {

// The option that every command accepts.
Option socket_option(CommonOptions& common);

// Parses the arguments, and runs the command that they name.
ExitStatus run_command_line(const Commands& commands, int argc, const char* const* argv);

}  // namespace sandboxd::cli
