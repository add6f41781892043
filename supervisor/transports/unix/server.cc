#include "supervisor/transports/unix/server.h"

#include <sys/socket.h>

#include <algorithm>

namespace sandboxd {

Server::Server(EventLoop& loop, const Config& config, const Methods& methods, Scheduler& scheduler,
               Logger& log)
    : context_{loop, config, methods, scheduler}, log_(log), shedding_(loop, [this] { shed_buffers(); }) {
  context_.on_closed = [this](Connection& connection) { forget(connection); };
  context_.on_buffered = [this](std::int64_t change) {
    buffered_bytes_ += change;
    // On the next turn, since the caller may be the connection that has to go.
    if (buffered_bytes_ > context_.config.socket.max_buffered_bytes && !shedding_.is_set())
      shedding_.set(Clock::duration());
  };
}

void Server::accept_on(Descriptor listener) {
  acceptor_.emplace(context_.loop, std::move(listener),
                    Acceptor::Handlers{[this](Descriptor socket) { admit(std::move(socket)); },
                                       [this](const std::string& reason) { log_.error(reason); }});
}

bool Server::finish() {
  stop_accepting();
  for (Connection* connection : std::views::keys(connections_)) connection->wind_down();
  return connections_.empty();
}

std::optional<std::string> Server::reason_to_refuse(uid_t uid) const {
  const std::int64_t most = context_.config.socket.max_connections;
  if (std::ssize(connections_) >= most)
    return text("too many connections: socket.max_connections is {}", most);
  const std::int64_t most_each = context_.config.fairness.user_max_connections;
  const auto is_theirs = [uid](const auto& entry) { return entry.first->peer().uid == uid; };
  if (std::ranges::count_if(connections_, is_theirs) < most_each) return std::nullopt;
  return text("too many connections from this user: fairness.user_max_connections is {}", most_each);
}

void Server::admit(Descriptor socket) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) return;
  if (const auto reason = reason_to_refuse(credentials.uid)) {
    const std::string line = error_line(nullptr, RpcCode::ConnectionRefused, *reason);
    ::send(socket.get(), line.data(), line.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    return log_.warning(*reason, {{"uid", credentials.uid}});
  }
  const Principal peer{credentials.uid, credentials.uid == 0 || credentials.uid == ::geteuid()};
  const auto connection = std::make_shared<Connection>(context_, std::move(socket), peer);
  connections_.emplace(connection.get(), connection);
}

void Server::forget(Connection& connection) {
  context_.loop.destroy_later(std::move(connections_.extract(&connection).mapped()));
}

void Server::shed_buffers() {
  while (buffered_bytes_ > context_.config.socket.max_buffered_bytes) {
    Connection* largest = std::ranges::max(std::views::keys(connections_), {}, &Connection::buffered_bytes);
    log_.warning("closed the connection that held the most, as socket.max_buffered was passed",
                 {{"uid", largest->peer().uid}, {"bytes", largest->buffered_bytes()}});
    largest->close();
  }
}

}  // namespace sandboxd
