#pragma once

#include <map>

#include "clients/sandboxctl/daemon/daemon.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {

// For a command that stays: many requests in flight, on a connection that is made whenever there is none.
// Its owner polls for `interest`, and passes what it finds to `advance`.
class Client {
 public:
  // Is called once, with the raw `result`. Where there is no daemon, that is before `request` returns.
  using Answer = std::function<void(const Attempt<std::string>&)>;
  using EventHandler = std::function<void(const JsonValue& entry)>;
  // Takes a tool's value as JSON, or its error: an object with `message`, and perhaps `code` and `data`.
  using ToolReply = std::function<void(const std::expected<std::string, JsonObject>&)>;
  // Starts a script's call, whose `arguments` are a JSON array. It gives a function that cancels the call, or
  // null if it has replied already. A cancelled call must not reply.
  using ToolHandler = std::function<std::function<void()>(const std::string& name, std::string_view arguments,
                                                          const ToolReply& reply)>;

  // `settings` are for a private daemon, which is started where there is no socket to find.
  Client(CommonOptions common, std::vector<std::string> settings)
      : common_(std::move(common)), settings_(std::move(settings)) {}

  // The id for `cancel`, unless the answer has come already.
  std::optional<std::int64_t> request(std::string_view method, std::string_view params, Answer answer,
                                      EventHandler on_event = {});
  void cancel(std::int64_t id);
  // Call it before any job declares tools.
  void serve_tools(ToolHandler handler) { on_tool_ = std::move(handler); }

  bool is_connected() const { return connection_.has_value(); }
  pollfd interest() const { return connection_ ? connection_->interest() : pollfd{.fd = -1}; }
  void advance(int events);

  // Waits for the last answers, even after an interrupt, but not for a daemon that has gone silent.
  void finish();

 private:
  struct Pending {
    Answer answer;
    EventHandler on_event;
    std::size_t bytes;
  };

  Attempt<Connection*> connect();
  Result<> exchange(int events);
  void deliver(const JsonValue& message);
  bool serve_if_tool_call(std::string_view line);
  void cancel_tool_call(const std::string& id);

  CommonOptions common_;
  std::vector<std::string> settings_;
  std::unique_ptr<PrivateDaemon> owned_;
  std::optional<Connection> connection_;
  std::map<std::int64_t, Pending> pending_;
  ToolHandler on_tool_;
  // What cancels each open tool call, by its id as JSON.
  std::map<std::string, std::function<void()>> tool_calls_;
};

}  // namespace sandboxd::cli
