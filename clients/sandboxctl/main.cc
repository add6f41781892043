#include "base/os/process.h"
#include "clients/sandboxctl/commands/command_line.h"
#include "clients/sandboxctl/commands/commands.h"

int main(int argc, char** argv) {
  sandboxd::fill_standard_descriptors();
  return static_cast<int>(sandboxd::cli::run_command_line(sandboxd::cli::all_commands(), argc, argv));
}
