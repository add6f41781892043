#include "clients/sandboxctl/daemon/relay.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/strings.h"
#include "base/units.h"
#include "ipc/json/scanner.h"
#include "ipc/json/value.h"

namespace sandboxd::cli {
namespace {

constexpr int kPingIntervalMs = 20'000;
constexpr int kMostUnansweredPings = 2;
// More of a large request is taken only as the network takes it.
constexpr std::size_t kMostUnsentBytes = 256 * kKiB;

// The daemon says why in JSON. A proxy's page is not shown.
std::string describe_refusal(const WebSocket::HttpAnswer& answer) {
  const std::string message =
      check_json(answer.body) ? JsonValue(answer.body)["error"]["message"].string() : "";
  if (message.empty()) return text("the answer was HTTP {}, and not a WebSocket", answer.status);
  return text("HTTP {}: {}", answer.status, message);
}

}  // namespace

Result<std::unique_ptr<Relay>> Relay::open(const Remote& remote, Descriptor socket) {
  auto daemon = TcpStream::open(remote);
  RETURN_IF_FAILED(daemon);
  auto relay = std::make_unique<Relay>(std::move(*daemon), std::move(socket));
  RETURN_IF_FAILED(relay->shake_hands(remote));
  // Signals are the command's, and a thread starts with the mask of the one that made it.
  sigset_t all;
  sigset_t usual;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &usual);
  relay->thread_ = std::thread(&Relay::run, relay.get());
  ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return relay;
}

Relay::Relay(TcpStream daemon, Descriptor socket)
    : daemon_(std::move(daemon)),
      socket_(std::move(socket)),
      websocket_(engine_, [this](std::string_view bytes) { daemon_.write(bytes); }) {}

Relay::~Relay() {
  ::shutdown(socket_.get(), SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
}

std::string Relay::reason_for_end() const {
  const std::scoped_lock lock(mutex_);
  return reason_;
}

Result<> Relay::shake_hands(const Remote& remote) {
  Result<> waited;
  const auto receive = [&](std::span<char> buffer) {
    while (waited && unread_.empty())
      waited = daemon_.await_input().transform([this](std::string bytes) { unread_ = std::move(bytes); });
    const std::size_t count = unread_.copy(buffer.data(), buffer.size());
    unread_.erase(0, count);
    return count;
  };
  const std::string origin = remote.url.origin.str();
  const auto answer =
      websocket_.connect(std::string_view(origin).substr(origin.find("//") + 2),
                         remote.url.path + remote.url.query, "Bearer " + remote.token, receive);
  if (!answer) return std::unexpected(waited ? answer.error() : waited.error());
  if (answer->status != 101) return std::unexpected(describe_refusal(*answer));
  return {};
}

void Relay::run() {
  if (const Result<> ended = relay(); !ended) {
    {
      const std::scoped_lock lock(mutex_);
      reason_ = ended.error();
    }
    // A message that was cut short has no line end, so the command never takes it.
    write_lines(0);
  }
  websocket_.close(WebSocket::CloseCode::Normal);
  std::ignore = daemon_.transfer();
  ::shutdown(socket_.get(), SHUT_RDWR);
}

// Until either side ends. It is a failure if the daemon's does.
Result<> Relay::relay() {
  RETURN_IF_FAILED(read_messages(std::exchange(unread_, {})));
  for (int pings = 0;;) {
    std::array ready{pollfd{.fd = socket_.get()}, daemon_.interest()};
    if (daemon_.unsent_bytes() < kMostUnsentBytes) ready[0].events |= POLLIN;
    if (!lines_.empty()) ready[0].events |= POLLOUT;
    if (::poll(ready.data(), ready.size(), kPingIntervalMs) == 0) {
      if (++pings > kMostUnansweredPings) return failure("it answered no ping");
      websocket_.ping();
    }
    if ((ready[0].revents & (POLLHUP | POLLERR)) != 0) return {};
    if ((ready[0].revents & POLLIN) != 0 && !read_lines()) return {};
    const auto bytes = daemon_.transfer();
    RETURN_IF_FAILED(bytes);
    // Room to send, after there was none, means that the peer has taken some.
    if (!bytes->empty() || (ready[1].revents & POLLOUT) != 0) pings = 0;
    RETURN_IF_FAILED(read_messages(*bytes));
    write_lines(MSG_DONTWAIT);
  }
}

// False once the command has closed its end.
bool Relay::read_lines() {
  std::array<char, 64 * kKiB> chunk;
  const ssize_t count = ::recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count <= 0) return count < 0 && errno == EAGAIN;
  for (std::string_view bytes(chunk.data(), static_cast<std::size_t>(count)); !bytes.empty();) {
    const std::string_view piece = bytes.substr(0, bytes.find('\n'));
    const bool ends_line = piece.size() < bytes.size();
    websocket_.write(piece, ends_line);
    bytes.remove_prefix(piece.size() + (ends_line ? 1 : 0));
  }
  return true;
}

Result<> Relay::read_messages(std::string_view bytes) {
  while (!bytes.empty() || websocket_.has_backlog()) {
    const auto piece = websocket_.read(bytes);
    RETURN_IF_FAILED(piece);
    lines_ += piece->bytes;
    if (piece->ends_message) lines_ += '\n';
  }
  return {};
}

void Relay::write_lines(int flags) {
  while (lines_sent_ < lines_.size()) {
    const ssize_t count =
        ::send(socket_.get(), &lines_[lines_sent_], lines_.size() - lines_sent_, flags | MSG_NOSIGNAL);
    if (count <= 0) return;
    lines_sent_ += static_cast<std::size_t>(count);
  }
  lines_ = std::string();
  lines_sent_ = 0;
}

}  // namespace sandboxd::cli
