#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/result.h"
#include "supervisor/io/event_loop.h"

namespace sandboxd {

struct SpawnRequest {
  std::string program;
  std::vector<std::string> arguments;
  // Becomes the child's stdout and stderr.
  int output = -1;
  // Becomes the child's descriptor `socket_number`.
  int socket = -1;
  int socket_number = -1;
  // NAME=VALUE, and all that the environment holds.
  const char* variable = nullptr;
};

// Starts a child that inherits nothing else. The caller has it reaped.
Result<pid_t> spawn(EventLoop& loop, const SpawnRequest& request);

}  // namespace sandboxd
