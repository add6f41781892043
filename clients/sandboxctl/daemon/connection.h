#pragma once

#include <poll.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/descriptor.h"
#include "clients/sandboxctl/io/line_buffer.h"
#include "clients/sandboxctl/options/exit_status.h"
#include "ipc/json/value.h"

namespace sandboxd::cli {

class Relay;
struct Remote;

// The fault that a JSON-RPC `error` stands for.
Fault refusal_of_request(const JsonValue& error);

// A JSON-RPC connection to the daemon. Closing it aborts its jobs.
class Connection {
 public:
  using NotificationHandler = std::function<void(std::string_view method, const JsonValue& params)>;

  explicit Connection(Descriptor socket) : socket_(std::move(socket)) {}
  static Result<Connection> open(const std::string& path);
  static Result<Connection> open(const Remote& remote);

  // Whether the daemon's paths and pids may be another machine's.
  bool is_remote() const { return relay_ != nullptr; }

  // Sends a request and waits for its `result`, as raw JSON. `params` is a JSON object on one line.
  // A request that the daemon calls malformed is a usage fault: its parameters came from the command line.
  Attempt<std::string> call(std::string_view method, std::string_view params = "{}",
                            const NotificationHandler& on_notification = {});

  // A call then fails once the daemon has been silent for this long.
  void set_patience(std::chrono::seconds patience) { patience_ = patience; }

  // The steps of `call`, for a caller with a loop of its own. None of them blocks. `queue` gives the
  // request's id, and `transfer` takes the events that poll found for `interest`.
  std::int64_t queue(std::string_view method, std::string_view params);
  // For a message that is no request of ours, such as the answer to a tool call.
  void queue_message(std::string_view json);
  pollfd interest() const;
  Result<> transfer(int events);
  Result<std::optional<std::string>> take_message();

 private:
  // The next message, checked. Sends what is queued meanwhile, since the daemon stops reading from a client
  // that does not read.
  Result<std::string> receive();

  Descriptor socket_;
  // For a URL: it holds the other end of `socket_`.
  std::shared_ptr<Relay> relay_;
  std::optional<std::chrono::milliseconds> patience_;
  std::int64_t last_id_ = 0;
  std::string outgoing_;
  std::size_t sent_ = 0;
  LineBuffer incoming_;
};

}  // namespace sandboxd::cli
