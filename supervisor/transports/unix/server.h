#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "supervisor/io/acceptor.h"
#include "supervisor/log/logger.h"
#include "supervisor/transports/unix/connection.h"

namespace sandboxd {

// Owns the socket's connections, and holds them all to the caps on their number.
class Server {
 public:
  Server(const Context& context, const Methods& methods, BufferAccount& buffers);

  void accept_on(Descriptor listener);
  void stop_accepting() { acceptor_.reset(); }

  // Winds every connection down, and says whether all have closed.
  bool finish();

  std::size_t connection_count() const { return connections_.size(); }

 private:
  std::optional<std::string> reason_to_refuse(uid_t uid) const;
  void admit(Descriptor socket);
  void forget(RpcConnection& connection);

  Connection::Context context_;
  Logger& log_;
  std::optional<Acceptor> acceptor_;
  std::unordered_map<RpcConnection*, std::shared_ptr<Connection>> connections_;
};

}  // namespace sandboxd
