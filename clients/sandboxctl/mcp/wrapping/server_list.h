#pragma once

#include "clients/sandboxctl/io/child.h"

// Which servers to wrap. An error is the user's.
namespace sandboxd::cli {

struct ServerEntry {
  std::string name;
  ChildCommand command;
  // If there is a list, no other tool of the server is offered.
  std::optional<std::vector<std::string>> tools;
};

// From a file that lists them as agents' settings do, and from each NAME=COMMAND of `commands`.
Result<std::vector<ServerEntry>> read_server_list(const std::optional<std::string>& file,
                                                  const std::vector<std::string>& commands);

}  // namespace sandboxd::cli
