#include "clients/sandboxctl/command_line.h"
#include "clients/sandboxctl/commands/commands.h"

int main(int argc, char** argv) {
  using namespace sandboxd::cli;
  return static_cast<int>(run_command_line(all_commands(), argc, argv));
}
