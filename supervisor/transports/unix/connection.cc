#include "supervisor/transports/unix/connection.h"

#include <vector>

namespace sandboxd {
namespace {

// With more than this unread, a client's requests are not read and its jobs do not start.
constexpr std::size_t kCongestedBytes = kMiB;

// One slice can hold a thousand requests, each with a costly answer.
constexpr auto kLongestTurn = std::chrono::milliseconds(1);

}  // namespace

Connection::Connection(const Context& context, Descriptor socket, Caller caller)
    : RpcPeer(std::move(caller), context.config, context.methods),
      context_(context),
      buffers_(context.buffers, Transport::Socket, this->caller(), [this](std::string_view) { close(); }),
      next_turn_(context.loop, [this] { resume_input(); }) {
  stream_.emplace(context.loop, std::move(socket),
                  Stream::Handlers{.on_bytes = [this](std::string_view bytes) { on_bytes(bytes); },
                                   .on_end = [this] { on_end(); },
                                   .on_hangup = [this] { close(); },
                                   .on_sent = [this] { on_sent(); }});
  stream_->resume_reading();
}

void Connection::close() {
  if (!stream_) return;
  stream_.reset();
  lines_ = {};
  account_for_buffers();
  context_.on_closed(*this);
  on_disconnected();
}

void Connection::wind_down() {
  // A client that has only just connected is about to send something, and deserves to hear why not.
  constexpr auto kTimeToSpeak = std::chrono::milliseconds(250);
  if (!stream_ || (!has_spoken_ && Clock::now() - accepted_at_ < kTimeToSpeak)) return;
  if (!std::exchange(is_cut_off_, true)) stream_->shut_down_reading();
}

void Connection::send(const SplitText& line) {
  if (!stream_) return;
  stream_->write(line.pieces());
  if (stream_->unsent_bytes() > kCongestedBytes && !std::exchange(is_congested_, true))
    stream_->pause_reading();
  account_for_buffers();
}

void Connection::on_bytes(std::string_view bytes) {
  const auto turn_ends = Clock::now() + kLongestTurn;
  while (!bytes.empty() && stream_) {
    if (auto line = lines_.read(bytes, context_.config.input.max_request_bytes)) on_line(std::move(*line));
    if (bytes.empty() || !stream_ || (!is_congested_ && Clock::now() < turn_ends)) continue;
    unhandled_ = std::exchange(bytes, {});
    stream_->pause_reading();
    next_turn_.set(Clock::duration());
  }
  account_for_buffers();
}

void Connection::resume_input() {
  if (!is_congested_) on_bytes(std::exchange(unhandled_, {}));
  if (stream_ && !is_congested_ && unhandled_.empty()) stream_->resume_reading();
}

void Connection::on_end() {
  if (auto line = lines_.finish(); line && !is_cut_off_) on_line(std::move(*line));
  on_input_ended();
  account_for_buffers();
  close_if_done();
}

void Connection::on_sent() {
  account_for_buffers();
  if (is_congested_ && stream_->unsent_bytes() <= kCongestedBytes / 2) {
    is_congested_ = false;
    next_turn_.set(Clock::duration());
    on_caught_up();
  }
  close_if_done();
}

void Connection::on_line(Document line) {
  has_spoken_ = true;
  on_message(std::move(line));
}

void Connection::account_for_buffers() {
  buffers_.set(lines_.buffered_bytes() + (stream_ ? stream_->unsent_bytes() : 0));
}

void Connection::close_if_done() {
  if (is_finished() && stream_ && stream_->unsent_bytes() == 0) close();
}

}  // namespace sandboxd
