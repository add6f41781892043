#include "supervisor/process/child.h"

#include <sys/socket.h>

#include <array>
#include <csignal>

#include "base/strings.h"
#include "ipc/unix_socket.h"
#include "supervisor/process/spawn.h"

namespace sandboxd {

Child::Child(EventLoop& loop, Children& children, Convention convention)
    : loop_(loop),
      children_(children),
      convention_(convention),
      start_deadline_(loop, [this] { give_up("was not ready within pool.start_timeout"); }) {}

Child::~Child() {
  if (pid_ != 0) children_.abandon(pid_);
}

Result<> Child::start(const std::vector<std::string>& command, std::chrono::milliseconds patience,
                      Handlers handlers) {
  handlers_ = std::move(handlers);
  auto sockets = socket_pair(SOCK_SEQPACKET);
  RETURN_IF_FAILED(sockets);
  auto output = socket_pair(SOCK_STREAM);
  RETURN_IF_FAILED(output);
  const auto pid = spawn(loop_, {command.front(),
                                 {command.begin() + 1, command.end()},
                                 output->second.get(),
                                 sockets->second.get(),
                                 convention_.socket_number,
                                 convention_.variable});
  RETURN_IF_FAILED(pid);
  pid_ = *pid;
  children_.watch(
      pid_, {[this](const Exit& exit) { on_exit(exit); }, [this] { give_up("was stopped by a signal"); }});
  socket_ = std::move(sockets->first);
  watch_.emplace(loop_, socket_.get(), [this] { read_packet(); });
  // The dynamic linker and V8 explain a failure only on stderr.
  const auto keep_output = [this](std::string_view bytes) {
    constexpr std::size_t kKeptBytes = kKiB;
    last_output_ += bytes.substr(0, kKeptBytes - last_output_.size());
  };
  output_.emplace(loop_, std::move(output->first), Stream::Handlers{keep_output, [] {}});
  output_->resume_reading();
  start_deadline_.set(patience);
  return {};
}

void Child::give_up(const std::string& reason) {
  if (reason_.empty()) reason_ = reason;
  children_.send_signal(pid_, SIGKILL);
}

bool Child::read_packet() {
  std::array<char, kLargestPacket> buffer;
  const ssize_t length = ::recv(socket_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  // A reset is reported once, ahead of the packets that are still queued.
  if (length < 0) return errno == ECONNRESET;
  if (length == 0) {
    watch_.reset();
    children_.send_signal(pid_, SIGKILL);
    return false;
  }
  on_packet({buffer.data(), static_cast<std::size_t>(length)});
  return true;
}

void Child::report_ready() {
  is_ready_ = true;
  start_deadline_.cancel();
  if (pid_ != 0) handlers_.on_ready();
}

void Child::on_exit(const Exit& exit) {
  pid_ = 0;
  while (read_packet()) {
  }
  output_->read_remainder();
  on_gone();
  const std::string_view output = trim(last_output_);
  handlers_.on_lost(!reason_.empty() ? reason_
                                     : text("{}{}{}", exit.describe(), output.empty() ? "" : ": ", output));
}

}  // namespace sandboxd
