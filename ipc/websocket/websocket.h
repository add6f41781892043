#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace sandboxd {

constexpr std::string_view kRpcPath = "/v1/rpc";
constexpr std::string_view kRpcSubprotocol = "sandboxd";

// One end of a WebSocket, which does no I/O: its owner carries the bytes. Boost.Beast speaks the protocol.
class WebSocket {
 public:
  // What the WebSockets of one thread share. Each keeps that alive.
  class Engine {
   public:
    Engine();
    ~Engine();

   private:
    friend WebSocket;
    struct State;
    std::shared_ptr<State> state_;
  };

  // From RFC 6455, section 7.4.
  enum class CloseCode : std::uint16_t { Normal = 1000, GoingAway = 1001, PolicyViolation = 1008 };

  struct Piece {
    // Valid until the next read.
    std::string_view bytes;
    bool ends_message = false;
  };

  struct HttpAnswer {
    int status = 0;
    std::string body;
  };

  // Is given the bytes for the peer, from inside any method. A server's payload comes as views of what was
  // passed to `write`.
  using Sink = std::function<void(std::string_view)>;
  // Blocks until it has put some of the peer's bytes in the buffer. 0 is the end.
  using Source = std::function<std::size_t(std::span<char>)>;

  WebSocket(Engine& engine, Sink sink);
  ~WebSocket();

  // Answers an upgrade request that has been checked. `subprotocol` may be empty.
  void accept(std::string_view key, std::string_view subprotocol);
  // Asks for an upgrade. The status is 101 if it was granted.
  Result<HttpAnswer> connect(std::string_view host, std::string_view target, std::string_view authorization,
                             const Source& source);

  // Consumes a bounded part of `bytes`, and answers pings and a close. The piece may be empty. Call it again
  // while there are bytes left, or it has a backlog. A failure says why the connection has closed.
  Result<Piece> read(std::string_view& bytes);
  bool has_backlog() const;

  // One frame of a text message.
  void write(std::string_view bytes, bool ends_message);
  void ping();
  // Nothing is read or written afterwards. `reason` is ASCII, and is cut to fit the frame.
  void close(CloseCode code, std::string_view reason = {});

 private:
  class State;
  std::shared_ptr<Engine::State> engine_;
  std::unique_ptr<State> state_;
};

}  // namespace sandboxd
