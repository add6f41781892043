#include "supervisor/transports/websocket/connection.h"

namespace sandboxd::websocket {

using std::chrono::milliseconds;

Connection::Connection(const Context& context, Logger& log, WebSocket::Engine& engine, Caller caller)
    : RpcConnection(context, Transport::Http, std::move(caller)),
      log_(log),
      socket_(engine, [this](std::string_view bytes) { on_output(bytes); }),
      timer_(context.loop, [this] { on_timer(); }) {}

void Connection::start(Upgrade upgrade) {
  token_ = std::move(upgrade.token);
  attach_link(std::move(upgrade.link));
  socket_.accept(upgrade.key, upgrade.subprotocol);
  flush();
  timer_.set(milliseconds(config().http.ping_interval_ms));
  on_bytes(upgrade.early_input);
}

void Connection::send(const SplitText& message) {
  if (is_closing_) return;
  const std::vector<SharedText> pieces = message.pieces();
  for (const SharedText& piece : pieces) {
    framing_ = piece;
    socket_.write(piece.view(), &piece == &pieces.back());
  }
  framing_ = {};
  flush();
}

// A payload comes back as a view of the piece, and so is shared and not copied.
void Connection::on_output(std::string_view bytes) {
  const std::string_view piece = framing_.view();
  const bool is_payload =
      std::greater_equal()(bytes.data(), piece.data()) && std::less()(bytes.data(), piece.end());
  output_.add(is_payload ? framing_.slice(bytes) : SharedText::borrow(bytes));
}

void Connection::flush() {
  if (output_.size() > 0) write(std::exchange(output_, {}).pieces());
}

void Connection::on_bytes(std::string_view bytes) {
  last_heard_ = Clock::now();
  RpcConnection::on_bytes(bytes);
}

void Connection::read_message(std::string_view& bytes) {
  if (is_closing_) return bytes.remove_prefix(bytes.size());
  const auto piece = socket_.read(bytes);
  flush();
  if (!piece) return begin_closing();
  if (auto message = messages_.add(*piece, config().input.max_request_bytes)) on_message(std::move(*message));
}

// A ping waits behind a large answer, so a peer that is taking one is alive too.
void Connection::on_sent() {
  last_heard_ = Clock::now();
  RpcConnection::on_sent();
  shut_down_if_sent();
}

void Connection::on_timer() {
  if (is_closing_ || !is_open()) return close();
  const Config::Http& limits = config().http;
  if (pinged_at_ && last_heard_ < *pinged_at_) {
    const auto due = *pinged_at_ + milliseconds(limits.ping_timeout_ms);
    // It looks again after an interval, so that the answer is followed by the next ping on time.
    if (Clock::now() < due)
      return timer_.set(std::min(due, Clock::now() + milliseconds(limits.ping_interval_ms)));
    log_.warning("closed a WebSocket that answered no ping within http.ping_timeout", {caller().log_field()});
    return close();
  }
  pinged_at_ = Clock::now();
  socket_.ping();
  flush();
  timer_.set(milliseconds(std::min(limits.ping_interval_ms, limits.ping_timeout_ms)));
}

void Connection::dismiss(WebSocket::CloseCode code, std::string_view reason) {
  if (is_closing_ || !is_open()) return;
  socket_.close(code, reason);
  flush();
  begin_closing();
}

bool Connection::wind_down() {
  // An idle client may not be reading, and must not hold up the exit.
  constexpr milliseconds kTimeToClose(250);
  if (!has_requests_in_flight()) dismiss(WebSocket::CloseCode::GoingAway, "The daemon is stopping.");
  return shut_down_at_ && Clock::now() - *shut_down_at_ > kTimeToClose;
}

// Input is still read, and dropped: closing a socket with input unread would reset it, and the peer could
// lose the close frame.
void Connection::begin_closing() {
  is_closing_ = true;
  timer_.set(milliseconds(config().http.header_timeout_ms));
  drop_unfinished();
  account_for_buffers();
  shut_down_if_sent();
  on_disconnected();
}

void Connection::shut_down_if_sent() {
  if (!is_closing_ || shut_down_at_ || link().unsent_bytes() > 0) return;
  shut_down_at_ = Clock::now();
  link().shut_down_writing();
}

}  // namespace sandboxd::websocket
