#pragma once

#include <poll.h>

#include "base/os/descriptor.h"
#include "clients/sandboxctl/daemon/remote.h"

namespace sandboxd::cli {

// A connection to a daemon's port, through TLS where its URL says so. Only `open` and `await_input` block.
class TcpStream {
 public:
  // Connects, and verifies the certificate.
  static Result<TcpStream> open(const Remote& remote);

  void write(std::string_view bytes) { unencrypted_ += bytes; }
  std::size_t unsent_bytes() const { return unencrypted_.size() + outgoing_.size(); }

  pollfd interest() const;
  // Sends what it can, and gives what has arrived, which may be nothing.
  Result<std::string> transfer();
  // As `transfer`, once there is something to transfer. It fails after a few seconds.
  Result<std::string> await_input();

 private:
  explicit TcpStream(Descriptor socket) : socket_(std::move(socket)) {}

  Descriptor socket_;
  std::optional<Tls> tls_;
  std::string unencrypted_;
  std::string outgoing_;
};

}  // namespace sandboxd::cli
