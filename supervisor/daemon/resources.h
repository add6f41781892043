#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/os/accounts.h"
#include "policy/cgroup/tree.h"
#include "policy/config/config.h"
#include "policy/config/network_files.h"
#include "supervisor/transports/http/listener.h"
#include "supervisor/transports/unix/socket_file.h"

namespace sandboxd {

// What the daemon takes from the host before it starts, and gives back after it has stopped.
struct Resources {
  // Null where systemd passed the socket, and so keeps it listening from one daemon to the next.
  std::unique_ptr<SocketFile> socket_file;
  Descriptor listener;
  http::Listener http;
  CgroupLayer cgroups;
  Account account;
  NetworkFiles network_files;
  std::vector<std::string> host_warnings;

  // Sets `config.socket.path` to that of a socket from systemd.
  static Result<Resources> make(Config& config);
};

}  // namespace sandboxd
