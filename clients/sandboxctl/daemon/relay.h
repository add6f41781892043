#pragma once

#include <mutex>
#include <thread>

#include "clients/sandboxctl/daemon/tcp_stream.h"
#include "ipc/websocket/websocket.h"

namespace sandboxd::cli {

// Makes a remote daemon look like one on the Unix socket: each line written to one end of a socket pair is a
// message on its WebSocket, and back. It has a thread, so that pings are answered while the command waits for
// a terminal or a pipe.
class Relay {
 public:
  // Returns once the daemon has accepted the token.
  static Result<std::unique_ptr<Relay>> open(const Remote& remote, Descriptor socket);

  Relay(TcpStream daemon, Descriptor socket);
  ~Relay();

  // Why the daemon's connection ended, once the other end of the pair has seen that it did.
  std::string reason_for_end() const;

 private:
  Result<> shake_hands(const Remote& remote);
  void run();
  Result<> relay();
  bool read_lines();
  Result<> read_messages(std::string_view bytes);
  void write_lines(int flags);

  TcpStream daemon_;
  Descriptor socket_;
  WebSocket::Engine engine_;
  WebSocket websocket_;
  // From the daemon: what the handshake has not used, and the lines that the command has not taken.
  std::string unread_;
  std::string lines_;
  std::size_t lines_sent_ = 0;
  mutable std::mutex mutex_;
  std::string reason_;
  std::thread thread_;
};

}  // namespace sandboxd::cli
