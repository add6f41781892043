#include "supervisor/services/network/broker_process.h"

#include <sys/socket.h>

#include "ipc/unix_socket.h"

namespace sandboxd {

BrokerProcess::BrokerProcess(EventLoop& loop, Children& children, Listener listener)
    : Child(loop, children, {kBrokerSocket, nullptr}), event_loop_(loop), listener_(std::move(listener)) {}

void BrokerProcess::send(BrokerHeader header, const SharedText& head, const SharedText& body) {
  header.head_bytes = static_cast<std::uint32_t>(head.size());
  header.text_bytes = static_cast<std::uint32_t>(head.size() + body.size());
  if (stream_) stream_->write({SharedText::borrow(bytes_of(header)), head, body});
}

void BrokerProcess::on_packet(std::string_view /*bytes*/) {
  if (is_ready()) return give_up("sent a message out of phase");
  auto ends = socket_pair(SOCK_STREAM);
  const Result<> sent = ends.and_then([&](const auto& pair) {
    return send_packet(socket(), "stream", std::array{pair.second.get()}, MSG_DONTWAIT);
  });
  if (!sent) return give_up("could not be given its socket: " + sent.error());
  stream_.emplace(event_loop_, std::move(ends->first),
                  Stream::Handlers{.on_bytes = [this](std::string_view bytes) { on_bytes(bytes); },
                                   // Its exit status will say why.
                                   .on_end = [] {},
                                   .on_sent = listener_.on_sent});
  stream_->resume_reading();
  report_ready();
}

void BrokerProcess::on_bytes(std::string_view bytes) {
  while (!bytes.empty()) {
    const Result<> taken = reader_.read(bytes).and_then([&](std::optional<BrokerMessage> message) {
      return message ? listener_.on_message(std::move(*message)) : Result<>();
    });
    if (taken) continue;
    stream_->pause_reading();
    return give_up("sent " + taken.error());
  }
}

void BrokerProcess::on_gone() {
  stream_.reset();
  if (is_ready()) listener_.on_gone();
}

}  // namespace sandboxd
