#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "supervisor/io/acceptor.h"
#include "supervisor/transports/http/connection.h"
#include "supervisor/transports/http/listener.h"

namespace sandboxd::http {

// Owns the HTTP connections and the WebSockets, and holds them all to the cap on their number.
class Server {
 public:
  Server(const Context& context, const Methods& methods, BufferAccount& buffers, Metrics& metrics,
         Listener listener);

  // Does nothing where HTTP is off.
  void start();
  // For a daemon that is exiting. Says whether every client has its answers.
  bool finish();

  // The tokens hold for old connections too, and the certificate for new ones.
  void set_credentials(Credentials credentials);

  // HOST:PORT as it was bound, and the same with its scheme; nothing where HTTP is off.
  std::optional<std::string> address() const {
    return address_.empty() ? std::nullopt : std::optional(address_);
  }
  std::optional<std::string> url() const;
  // What is wrong with its TLS, if anything is.
  std::optional<std::string> warning() const;

 private:
  void admit(Descriptor socket);
  void close_idlest(Admission admission);
  std::int64_t count(Admission admission) const;
  void check_tokens();

  websocket::Server websockets_;
  Connection::Context context_;
  Logger& log_;
  Descriptor listener_;
  std::string address_;
  bool is_loopback_;
  std::optional<Acceptor> acceptor_;
  std::unordered_map<Connection*, std::shared_ptr<Connection>> connections_;
  std::int64_t overflow_count_ = 0;
};

}  // namespace sandboxd::http
