#pragma once

#include "clients/sandboxctl/options/command.h"

namespace sandboxd::cli {

// Each is defined in the file that has its name, or that of its subject.
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_repl_command();
std::unique_ptr<Command> make_mcp_command();
std::unique_ptr<Command> make_describe_command();
std::unique_ptr<Command> make_stats_command();
std::unique_ptr<Command> make_status_command();
std::unique_ptr<Command> make_ps_command();
std::unique_ptr<Command> make_kill_command();
std::unique_ptr<Command> make_sessions_command();
std::unique_ptr<Command> make_history_command();
std::unique_ptr<Command> make_metrics_command();
std::unique_ptr<Command> make_config_command();
std::unique_ptr<Command> make_profile_command();
std::unique_ptr<Command> make_network_command();
std::unique_ptr<Command> make_reload_command();
std::unique_ptr<Command> make_restart_command();
std::unique_ptr<Command> make_drain_command();
std::unique_ptr<Command> make_doctor_command();
std::unique_ptr<Command> make_help_command();

// In the order in which --help lists them.
inline Commands all_commands() {
  Commands commands;
  commands.push_back(make_run_command());
  commands.push_back(make_repl_command());
  commands.push_back(make_mcp_command());
  commands.push_back(make_describe_command());
  commands.push_back(make_stats_command());
  commands.push_back(make_status_command());
  commands.push_back(make_ps_command());
  commands.push_back(make_kill_command());
  commands.push_back(make_sessions_command());
  commands.push_back(make_history_command());
  commands.push_back(make_metrics_command());
  commands.push_back(make_config_command());
  commands.push_back(make_profile_command());
  commands.push_back(make_network_command());
  commands.push_back(make_reload_command());
  commands.push_back(make_restart_command());
  commands.push_back(make_drain_command());
  commands.push_back(make_doctor_command());
  commands.push_back(make_help_command());
  return commands;
}

}  // namespace sandboxd::cli
