#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "supervisor/io/acceptor.h"
#include "supervisor/transports/http/connection.h"
#include "supervisor/transports/http/listener.h"

namespace sandboxd::http {

// Owns the HTTP connections, and holds them all to the cap on their number.
class Server {
 public:
  Server(const Context& context, const Methods& methods, BufferAccount& buffers, Metrics& metrics,
         Listener listener);

  // Does nothing where HTTP is off.
  void start();

  // For requests from now on, on old connections too.
  void set_tokens(Tokens tokens) { context_.tokens = std::move(tokens); }

  // HOST:PORT as it was bound; nothing where HTTP is off.
  std::optional<std::string> address() const {
    return address_.empty() ? std::nullopt : std::optional(address_);
  }
  bool has_unsent_output() const;

 private:
  void admit(Descriptor socket);
  bool make_room();

  Connection::Context context_;
  Logger& log_;
  Descriptor listener_;
  std::string address_;
  std::optional<Acceptor> acceptor_;
  std::unordered_map<Connection*, std::shared_ptr<Connection>> connections_;
};

}  // namespace sandboxd::http
