#include "supervisor/io/stream.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <deque>

#include <boost/asio/posix/basic_stream_descriptor.hpp>

#include "base/units.h"
#include "supervisor/io/coroutines.h"

namespace sandboxd {
namespace {

constexpr std::size_t kSliceBytes = 64 * kKiB;
constexpr std::size_t kPiecesInOneCall = 64;

using Wait = asio::posix::descriptor_base::wait_type;

}  // namespace

class Stream::State : public std::enable_shared_from_this<State> {
 public:
  State(EventLoop& loop, Descriptor socket, Handlers handlers)
      : socket_(loop.context(), socket.release()), handlers_(std::move(handlers)) {}

  void watch_for_hangup() {
    if (handlers_.on_hangup) start_task(socket_.get_executor(), await_hangup(shared_from_this()));
  }

  void set_reading(bool wanted) {
    wants_input_ = wanted;
    if (wanted && !std::exchange(is_reading_, true))
      start_task(socket_.get_executor(), read_slices(shared_from_this()));
  }

  // False when there was nothing to read.
  bool read_slice() {
    if (has_ended_ || !socket_.is_open()) return false;
    std::array<char, kSliceBytes> slice;
    const ssize_t count = ::recv(socket_.native_handle(), slice.data(), slice.size(), MSG_DONTWAIT);
    if (count > 0) {
      handlers_.on_bytes({slice.data(), static_cast<std::size_t>(count)});
      return true;
    }
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    // The kernel resets a connection that is closed with input unread.
    left_input_unread_ = left_input_unread_ || (count < 0 && errno == ECONNRESET);
    has_ended_ = true;
    handlers_.on_end();
    return false;
  }

  void write(std::span<const SharedText> pieces) {
    std::size_t sent = queue_.empty() ? send(pieces) : 0;
    if (cannot_send_) return;
    for (const SharedText& piece : pieces) {
      const std::size_t skipped = std::min(sent, piece.size());
      sent -= skipped;
      if (skipped == piece.size()) continue;
      queue_.push_back(piece.slice(piece.view().substr(skipped)).kept());
      unsent_bytes_ += queue_.back().size();
    }
    if (!queue_.empty() && !std::exchange(is_writing_, true))
      start_task(socket_.get_executor(), write_queue(shared_from_this()));
  }

  void shut_down(int direction) { ::shutdown(socket_.native_handle(), direction); }

  void close() {
    boost::system::error_code ignored;
    socket_.close(ignored);
  }

  std::size_t unsent_bytes() const { return unsent_bytes_; }
  bool left_input_unread() const { return left_input_unread_ || unsent_bytes_ > 0; }

 private:
  static Task read_slices(std::shared_ptr<State> self) {
    while (self->wants_input_ && !self->has_ended_ && self->socket_.is_open()) {
      co_await self->socket_.async_wait(Wait::wait_read, kAsTuple);
      if (self->wants_input_) self->read_slice();
    }
    self->is_reading_ = false;
  }

  static Task write_queue(std::shared_ptr<State> self) {
    while (!self->queue_.empty() && self->socket_.is_open()) {
      co_await self->socket_.async_wait(Wait::wait_write, kAsTuple);
      if (!self->socket_.is_open()) break;
      const std::size_t sent = self->send(self->queue_);
      self->dequeue(self->cannot_send_ ? self->unsent_bytes_ : sent);
      if (self->handlers_.on_sent) self->handlers_.on_sent();
    }
    self->is_writing_ = false;
  }

  static Task await_hangup(std::shared_ptr<State> self) {
    // Asio can pass on an event that was meant for a descriptor which has just been closed.
    // Out-of-band data ends the wait too, at once for as long as it is unread, so it counts as a hangup.
    pollfd seen{.fd = self->socket_.native_handle(), .events = POLLPRI};
    while (self->socket_.is_open() && seen.revents == 0) {
      co_await self->socket_.async_wait(Wait::wait_error, kAsTuple);
      ::poll(&seen, 1, 0);
    }
    if (self->socket_.is_open()) self->handlers_.on_hangup();
  }

  template <typename Pieces>
  std::size_t send(const Pieces& pieces) {
    std::array<iovec, kPiecesInOneCall> vectors;
    msghdr message{.msg_iov = vectors.data()};
    for (const SharedText& piece : pieces) {
      vectors[message.msg_iovlen++] = {const_cast<char*>(piece.view().begin()), piece.size()};
      if (message.msg_iovlen == vectors.size()) break;
    }
    const ssize_t count = ::sendmsg(socket_.native_handle(), &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno == EPIPE || errno == ECONNRESET) cannot_send_ = left_input_unread_ = true;
    return 0;
  }

  void dequeue(std::size_t bytes) {
    unsent_bytes_ -= bytes;
    for (; !queue_.empty() && bytes >= queue_.front().size(); queue_.pop_front())
      bytes -= queue_.front().size();
    if (bytes > 0) queue_.front() = queue_.front().slice(queue_.front().view().substr(bytes));
  }

  asio::posix::basic_stream_descriptor<Executor> socket_;
  Handlers handlers_;
  std::deque<SharedText> queue_;
  std::size_t unsent_bytes_ = 0;
  bool wants_input_ = false;
  bool is_reading_ = false;
  bool is_writing_ = false;
  bool has_ended_ = false;
  bool cannot_send_ = false;
  bool left_input_unread_ = false;
};

Stream::Stream(EventLoop& loop, Descriptor socket, Handlers handlers)
    : state_(std::make_shared<State>(loop, std::move(socket), std::move(handlers))) {
  state_->watch_for_hangup();
}

Stream::~Stream() {
  state_->close();
}

void Stream::resume_reading() {
  state_->set_reading(true);
}

void Stream::pause_reading() {
  state_->set_reading(false);
}

void Stream::read_remainder() {
  for (const auto state = state_; state->read_slice();) {
  }
}

void Stream::write(std::span<const SharedText> pieces) {
  state_->write(pieces);
}

std::size_t Stream::unsent_bytes() const {
  return state_->unsent_bytes();
}

void Stream::shut_down_writing() {
  state_->shut_down(SHUT_WR);
}

void Stream::shut_down_reading() {
  state_->shut_down(SHUT_RD);
}

bool Stream::peer_left_input_unread() const {
  return state_->left_input_unread();
}

}  // namespace sandboxd
