#include <fcntl.h>
#include <unistd.h>

#include "clients/sandboxctl/command_line.h"
#include "clients/sandboxctl/commands/commands.h"

namespace {

// Were stderr closed, the daemon's socket would take its number, and a script's logs would become requests.
void fill_standard_descriptors() {
  for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
    if (::fcntl(number, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

}  // namespace

int main(int argc, char** argv) {
  fill_standard_descriptors();
  return static_cast<int>(sandboxd::cli::run_command_line(sandboxd::cli::all_commands(), argc, argv));
}
