#pragma once

#include "clients/sandboxctl/command.h"

namespace sandboxd::cli {

// Each is defined in the file that has the command's name.
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_stats_command();

// In the order in which --help lists them.
inline Commands all_commands() {
  Commands commands;
  commands.push_back(make_run_command());
  commands.push_back(make_stats_command());
  return commands;
}

}  // namespace sandboxd::cli
