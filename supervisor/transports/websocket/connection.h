#pragma once

#include "supervisor/log/logger.h"
#include "supervisor/transports/rpc/rpc_connection.h"
#include "supervisor/transports/websocket/message_reader.h"

namespace sandboxd::websocket {

// What the HTTP request that opened a WebSocket leaves to it.
struct Upgrade {
  std::unique_ptr<Link> link;
  Caller caller;
  std::string token;
  std::string key;
  // Empty if the client offered none.
  std::string_view subprotocol;
  // What the client sent after the request.
  std::string early_input;
};

// One client of /v1/rpc: a message in each WebSocket message.
class Connection final : public RpcConnection {
 public:
  Connection(const Context& context, Logger& log, WebSocket::Engine& engine, Caller caller);

  // Answers the request, and starts reading.
  void start(Upgrade upgrade);

  // The bearer token that opened it.
  const std::string& token() const { return token_; }
  using RpcConnection::set_caller;

  // Aborts its jobs, handles nothing more, and tells the peer why.
  void dismiss(WebSocket::CloseCode code, std::string_view reason);
  // For a daemon that is exiting. Once every request that was read has its answer, it closes with "going
  // away", so a client knows that the others never ran. Call it until it says that the peer has been told.
  bool wind_down();

 private:
  void send(const SplitText& message) override;
  void on_answered() override {}
  void read_message(std::string_view& bytes) override;
  bool has_backlog() const override { return !is_closing_ && socket_.has_backlog(); }
  std::size_t unfinished_bytes() const override { return messages_.buffered_bytes(); }
  void drop_unfinished() override { std::ignore = std::exchange(messages_, {}); }
  void on_bytes(std::string_view bytes) override;
  void on_end() override { close(); }
  void on_sent() override;

  void on_output(std::string_view bytes);
  void flush();
  void on_timer();
  void begin_closing();
  void shut_down_if_sent();

  Logger& log_;
  WebSocket socket_;
  MessageReader messages_;
  std::string token_;
  // What `socket_` has produced and the link has not been given, and the piece that it is framing.
  SplitText output_;
  SharedText framing_;
  // For the next ping, then for its answer, and at last for the peer to close its end.
  Timer timer_;
  Clock::time_point last_heard_;
  std::optional<Clock::time_point> pinged_at_;
  bool is_closing_ = false;
  std::optional<Clock::time_point> shut_down_at_;
};

}  // namespace sandboxd::websocket
