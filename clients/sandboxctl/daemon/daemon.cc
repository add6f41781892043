#include "clients/sandboxctl/daemon/daemon.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>

#include "clients/sandboxctl/terminal/messages.h"
#include "policy/socket_paths.h"

namespace sandboxd::cli {
namespace {

// 0 if there is a file of any kind at `path`, else errno.
int look_for(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 ? 0 : errno;
}

Result<Connection> connect_with_advice(const std::string& path) {
  auto connection = Connection::open(path);
  if (connection) return connection;
  switch (errno) {
    case ENOENT: return failure("{}; is sandboxd running, and is that its socket?", connection.error());
    case ECONNREFUSED:
      return failure("{}; sandboxd is down: start it, or remove the socket if it is gone for good",
                     connection.error());
    case EACCES:
      return failure("{}; only the daemon's user and its socket.group may connect", connection.error());
    default: return connection;
  }
}

}  // namespace

std::optional<std::string> find_socket(const CommonOptions& common) {
  if (common.socket) return common.socket;
  if (const char* named = std::getenv("SANDBOXD_SOCKET"); named != nullptr && named[0] != '\0') return named;
  if (auto path = user_socket_path(); path && look_for(*path) == 0) return path;
  // A system folder that is closed to this user still belongs to an installed daemon.
  if (const int error = look_for(kSystemSocketPath); error == 0 || error == EACCES) return kSystemSocketPath;
  return std::nullopt;
}

Result<Connection> connect_to_daemon(const CommonOptions& common) {
  if (const auto url = find_url(common))
    return Remote::load(*url, common).and_then([](const Remote& remote) { return Connection::open(remote); });
  return connect_with_advice(find_socket(common).value_or(default_socket_path()));
}

Attempt<Daemon> connect_or_start_daemon(const CommonOptions& common, std::span<const std::string> settings) {
  if (find_url(common)) {
    auto connection = connect_to_daemon(common);
    RETURN_IF_FAILED(connection);
    return Daemon{nullptr, std::move(*connection)};
  }
  std::unique_ptr<PrivateDaemon> owned;
  auto path = find_socket(common);
  if (!path) {
    print_note(text("no daemon at {}; starting a private daemon for this call", default_socket_path()));
    auto started = PrivateDaemon::start(settings);
    RETURN_IF_FAILED(started);
    owned = std::move(*started);
    path = owned->socket_path();
  }
  auto connection = connect_with_advice(*path);
  RETURN_IF_FAILED(connection);
  if (owned) {
    const auto status = connection->call("status");
    RETURN_IF_FAILED(status);
    for (const std::string& warning : JsonValue(*status)["warnings"].strings()) print_warning(warning);
  }
  return Daemon{std::move(owned), std::move(*connection)};
}

}  // namespace sandboxd::cli
