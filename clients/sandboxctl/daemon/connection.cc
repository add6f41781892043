#include "clients/sandboxctl/daemon/connection.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/strings.h"
#include "base/units.h"
#include "clients/sandboxctl/daemon/relay.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "ipc/json/scanner.h"
#include "ipc/json/writer.h"
#include "ipc/unix_socket.h"

namespace sandboxd::cli {
namespace {

constexpr double kInvalidRequest = -32600;
constexpr double kInvalidParams = -32602;

}  // namespace

Fault refusal_of_request(const JsonValue& error) {
  const auto code = error["code"].number();
  return {"the daemon refused the request: " + error["message"].string(),
          code == kInvalidRequest || code == kInvalidParams ? ExitStatus::Usage : ExitStatus::SystemError};
}

Result<Connection> Connection::open(const std::string& path) {
  return connect_unix(path).transform([](Descriptor socket) { return Connection(std::move(socket)); });
}

Result<Connection> Connection::open(const Remote& remote) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return system_failure("socketpair");
  Connection connection((Descriptor(ends[0])));
  auto relay = Relay::open(remote, Descriptor(ends[1]));
  if (!relay) return failure("cannot connect to {}: {}", remote.url.origin.str(), relay.error());
  connection.relay_ = std::move(*relay);
  return connection;
}

Attempt<std::string> Connection::call(std::string_view method, std::string_view params,
                                      const NotificationHandler& on_notification) {
  const std::int64_t id = queue(method, params);
  for (;;) {
    const auto line = receive();
    RETURN_IF_FAILED(line);
    const JsonValue message(*line, "result");
    if (message.has("method")) {
      if (on_notification) on_notification(message["method"].string(), message["params"]);
    } else if (message.has("error") && (message["id"].integer() == id || message["id"].is_null())) {
      return std::unexpected(refusal_of_request(message["error"]));
    } else if (message.has("result") && message["id"].integer() == id) {
      return std::string(message.payload());
    }
  }
}

Result<std::string> Connection::receive() {
  for (;;) {
    auto message = take_message();
    RETURN_IF_FAILED(message);
    if (auto& line = *message) return std::move(*line);
    pollfd ready = interest();
    if (patience_ && ::poll(&ready, 1, static_cast<int>(patience_->count())) == 0)
      return failure("the daemon did not answer within {}", format_duration_ms(patience_->count()));
    RETURN_IF_FAILED(wait_for({&ready, 1}));
    RETURN_IF_FAILED(transfer(ready.revents));
  }
}

std::int64_t Connection::queue(std::string_view method, std::string_view params) {
  JsonObject message;
  message.add("jsonrpc", "2.0").add("id", ++last_id_).add("method", method).add("params", RawJson{params});
  queue_message(std::move(message).str());
  return last_id_;
}

void Connection::queue_message(std::string_view json) {
  (outgoing_ += json) += '\n';
}

pollfd Connection::interest() const {
  pollfd wanted{.fd = socket_.get(), .events = POLLIN};
  if (!outgoing_.empty()) wanted.events |= POLLOUT;
  return wanted;
}

Result<std::optional<std::string>> Connection::take_message() {
  while (const auto taken = incoming_.take()) {
    const std::string_view line = trim(*taken);
    if (line.empty()) continue;
    if (const auto checked = check_json(line); !checked) {
      return failure("the daemon's answer is not JSON: {}", checked.error());
    }
    return std::string(line);
  }
  return std::nullopt;
}

Result<> Connection::transfer(int events) {
  if ((events & POLLOUT) != 0) {
    const ssize_t count =
        ::send(socket_.get(), &outgoing_[sent_], outgoing_.size() - sent_, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0) sent_ += static_cast<std::size_t>(count);
    // A daemon that has stopped listening may have said why, so reading goes on.
    if (sent_ == outgoing_.size() || (count < 0 && errno != EAGAIN)) {
      outgoing_ = std::string();
      sent_ = 0;
    }
  }

  std::array<char, 64 * kKiB> chunk;
  const ssize_t count = ::recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count > 0) {
    incoming_.append({chunk.data(), static_cast<std::size_t>(count)});
  } else if (count == 0 || errno == ECONNRESET) {
    const std::string reason = relay_ ? relay_->reason_for_end() : "";
    return failure("the daemon closed the connection before it answered{}{}", reason.empty() ? "" : ": ",
                   reason);
  } else if (errno != EAGAIN) {
    return system_failure("cannot read from the daemon");
  }
  return {};
}

}  // namespace sandboxd::cli
