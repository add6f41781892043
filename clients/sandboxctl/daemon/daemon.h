#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "clients/sandboxctl/daemon/connection.h"
#include "clients/sandboxctl/daemon/private_daemon.h"
#include "clients/sandboxctl/daemon/remote.h"
#include "clients/sandboxctl/options/command.h"

namespace sandboxd::cli {

// --socket, else $SANDBOXD_SOCKET, else the first default socket at which there is a file.
std::optional<std::string> find_socket(const CommonOptions& common);

// Connects to the daemon that `find_url` finds, or else `find_socket`.
Result<Connection> connect_to_daemon(const CommonOptions& common);

struct Daemon {
  // Null for an installed daemon. It comes first, so that it outlives the connection.
  std::unique_ptr<PrivateDaemon> owned;
  Connection connection;
};

// Where there is no URL and no socket to find, starts a private daemon with `settings` and says so on stderr,
// along with each layer of confinement that it lacks. A daemon that is found but down stays an error.
Attempt<Daemon> connect_or_start_daemon(const CommonOptions& common, std::span<const std::string> settings);

}  // namespace sandboxd::cli
