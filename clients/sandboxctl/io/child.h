#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/os/descriptor.h"
#include "base/result.h"

namespace sandboxd::cli {

struct ChildCommand {
  // The first is the program, which is looked for on PATH.
  std::vector<std::string> arguments;
  // NAME=VALUE, laid over this process's variables.
  std::vector<std::string> variables;
  std::optional<std::string> folder;
};

struct PipedChild {
  pid_t pid = -1;
  // Our ends of its stdin and its stdout.
  Descriptor input;
  Descriptor output;
};

// The child has a session of its own, so Ctrl-C reaches only us. The caller reaps it. A failure leaves errno
// set.
Result<PipedChild> spawn_piped(ChildCommand command);

}  // namespace sandboxd::cli
