#pragma once

#include <unordered_map>

#include "supervisor/transports/websocket/connection.h"

namespace sandboxd::websocket {

// Owns the connections that HTTP has upgraded.
class Server {
 public:
  Server(const Context& context, const Methods& methods, BufferAccount& buffers);

  std::optional<std::string> reason_to_refuse(const Caller& caller) const;
  void admit(Upgrade upgrade);

  // After a reload. Closes each connection whose token no longer stands for its caller.
  void check_tokens(const std::function<std::optional<Caller>(std::string_view token)>& caller_of);

  // Winds every connection down, and says whether all are done.
  bool finish();

  std::int64_t connection_count() const { return std::ssize(connections_); }

 private:
  RpcConnection::Context context_;
  Logger& log_;
  // Only where HTTP is on, since it holds descriptors.
  std::optional<WebSocket::Engine> engine_;
  std::unordered_map<RpcConnection*, std::shared_ptr<Connection>> connections_;
};

}  // namespace sandboxd::websocket
