#include "supervisor/transports/unix/connection.h"

#include <vector>

namespace sandboxd {

Connection::Connection(const Context& context, Descriptor socket, Caller caller)
    : RpcConnection(context, Transport::Socket, std::move(caller)) {
  Reader& reader = *this;
  attach_link(
      std::make_unique<Link>(context.loop, std::move(socket), reader, std::nullopt, [this] { close(); }));
}

void Connection::wind_down() {
  // A client that has only just connected is about to send something, and deserves to hear why not.
  constexpr auto kTimeToSpeak = std::chrono::milliseconds(250);
  if (!has_spoken_ && Clock::now() - accepted_at_ < kTimeToSpeak) return;
  if (!std::exchange(is_cut_off_, true)) link().shut_down_reading();
}

void Connection::send(const SplitText& message) {
  std::vector<SharedText> line = message.pieces();
  line.push_back(SharedText::borrow("\n"));
  write(line);
}

void Connection::read_message(std::string_view& bytes) {
  if (auto line = lines_.read(bytes, config().input.max_request_bytes)) on_line(std::move(*line));
}

void Connection::on_end() {
  if (auto line = lines_.finish(); line && !is_cut_off_) on_line(std::move(*line));
  on_input_ended();
  account_for_buffers();
  close_if_done();
}

void Connection::on_sent() {
  RpcConnection::on_sent();
  close_if_done();
}

void Connection::on_line(Document line) {
  has_spoken_ = true;
  on_message(std::move(line));
}

void Connection::close_if_done() {
  if (is_finished() && link().unsent_bytes() == 0) close();
}

}  // namespace sandboxd
