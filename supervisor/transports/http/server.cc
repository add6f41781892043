#include "supervisor/transports/http/server.h"

#include <sys/socket.h>

#include <algorithm>
#include <ranges>

namespace sandboxd::http {

Server::Server(const Context& context, const Methods& methods, BufferAccount& buffers, Metrics& metrics,
               Listener listener)
    : context_{context.loop, context.config, methods, buffers, metrics, std::move(listener.tokens)},
      log_(context.log),
      listener_(std::move(listener.socket)),
      address_(std::move(listener.address)) {
  context_.on_closed = [this](Connection& closed) {
    context_.loop.destroy_later(std::move(connections_.extract(&closed).mapped()));
  };
  metrics.add_gauge("sandboxd_http_connections", "Open HTTP connections.",
                    [this] { return std::ssize(connections_); });
  metrics.add_gauge("sandboxd_http_buffered_bytes", "Unfinished HTTP requests and unread answers.",
                    [&buffers] { return buffers.bytes(Transport::Http); });
}

void Server::start() {
  if (!listener_) return;
  log_.info("serving HTTP", {{"address", address_}});
  acceptor_.emplace(context_.loop, std::move(listener_),
                    Acceptor::Handlers{[this](Descriptor socket) { admit(std::move(socket)); },
                                       [this](const std::string& reason) { log_.error("http: " + reason); }});
}

bool Server::has_unsent_output() const {
  return std::ranges::any_of(std::views::keys(connections_), &Connection::has_unsent_output);
}

void Server::admit(Descriptor socket) {
  const std::int64_t most = context_.config.http.max_connections;
  if (std::ssize(connections_) < most || make_room()) {
    const auto connection = std::make_shared<Connection>(context_, std::move(socket));
    connections_.emplace(connection.get(), connection);
    return;
  }
  const Response full = refuse(kUnavailable, text("Too many connections: http.max_connections is {}.", most));
  const std::string bytes = head_of(full, Afterwards::Close) + full.body.str();
  ::send(socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  context_.metrics.count_http_response(full.status);
}

// Anyone can open connections and leave them idle, and that must not keep out a caller who has a token.
bool Server::make_room() {
  auto spare = std::views::keys(connections_) | std::views::filter(std::not_fn(&Connection::is_busy));
  if (spare.empty()) return false;
  std::ranges::min(spare, {}, &Connection::priority_to_stay)->close();
  return true;
}

}  // namespace sandboxd::http
