#include "supervisor/transports/websocket/server.h"

#include <algorithm>
#include <ranges>

namespace sandboxd::websocket {

Server::Server(const Context& context, const Methods& methods, BufferAccount& buffers)
    : context_{context.loop, context.config, methods, buffers,
               [this](RpcConnection& closed) {
                 context_.loop.destroy_later(std::move(connections_.extract(&closed).mapped()));
               }},
      log_(context.log) {
  if (!context.config.http.listen.empty()) engine_.emplace();
}

std::optional<std::string> Server::reason_to_refuse(const Caller& caller) const {
  const auto is_theirs = [&](const auto& entry) { return entry.first->caller().name == caller.name; };
  return too_many_connections(std::ranges::count_if(connections_, is_theirs), context_.config);
}

void Server::admit(Upgrade upgrade) {
  const auto connection = std::make_shared<Connection>(context_, log_, *engine_, upgrade.caller);
  connections_.emplace(connection.get(), connection);
  connection->start(std::move(upgrade));
}

void Server::check_tokens(const std::function<std::optional<Caller>(std::string_view)>& caller_of) {
  for (const auto& connection : std::ranges::to<std::vector>(std::views::values(connections_))) {
    if (auto caller = caller_of(connection->token()); caller && caller->name == connection->caller().name) {
      connection->set_caller(std::move(*caller));
      continue;
    }
    log_.info("closed a WebSocket whose token was withdrawn", {connection->caller().log_field()});
    connection->dismiss(WebSocket::CloseCode::PolicyViolation, "The token was withdrawn.");
  }
}

bool Server::finish() {
  bool is_done = true;
  for (const auto& connection : std::views::values(connections_))
    is_done = connection->wind_down() && is_done;
  return is_done;
}

}  // namespace sandboxd::websocket
