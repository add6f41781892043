#include "supervisor/transports/unix/server.h"

#include <sys/socket.h>

#include <algorithm>
#include <ranges>

namespace sandboxd {

Server::Server(const Context& context, const Methods& methods, BufferAccount& buffers)
    : context_{context.loop, context.config, methods, buffers,
               [this](RpcConnection& connection) { forget(connection); }},
      log_(context.log) {}

void Server::accept_on(Descriptor listener) {
  acceptor_.emplace(context_.loop, std::move(listener),
                    Acceptor::Handlers{[this](Descriptor socket) { admit(std::move(socket)); },
                                       [this](const std::string& reason) { log_.error(reason); }});
}

bool Server::finish() {
  stop_accepting();
  for (const auto& connection : std::views::values(connections_)) connection->wind_down();
  return connections_.empty();
}

std::optional<std::string> Server::reason_to_refuse(uid_t uid) const {
  const std::int64_t most = context_.config.socket.max_connections;
  if (std::ssize(connections_) >= most)
    return text("too many connections: socket.max_connections is {}", most);
  const auto is_theirs = [uid](const auto& entry) { return entry.first->caller().uid == uid; };
  return too_many_connections(std::ranges::count_if(connections_, is_theirs), context_.config);
}

void Server::admit(Descriptor socket) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) return;
  if (const auto reason = reason_to_refuse(credentials.uid)) {
    const std::string line = error_message(nullptr, RpcCode::ConnectionRefused, *reason) + '\n';
    ::send(socket.get(), line.data(), line.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    return log_.warning(*reason, {{"uid", credentials.uid}});
  }
  const Caller caller = Caller::user(credentials.uid, credentials.uid == 0 || credentials.uid == ::geteuid());
  const auto connection = std::make_shared<Connection>(context_, std::move(socket), caller);
  connections_.emplace(connection.get(), connection);
}

void Server::forget(RpcConnection& connection) {
  context_.loop.destroy_later(std::move(connections_.extract(&connection).mapped()));
}

}  // namespace sandboxd
