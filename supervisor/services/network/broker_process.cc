#include "supervisor/services/network/broker_process.h"

#include <sys/socket.h>

#include "ipc/unix_socket.h"

namespace sandboxd {
namespace {

// Checks are counted, rather than time, so that a pause of the supervisor itself is not held against it.
constexpr int kChecksInTimeout = 8;

}  // namespace

BrokerProcess::BrokerProcess(const Context& context, Children& children, Listener listener)
    : Child(context.loop, children, {kBrokerSocket, nullptr}),
      context_(context),
      listener_(std::move(listener)),
      watchdog_(context.loop, [this] { check_health(); }) {}

void BrokerProcess::send(BrokerHeader header, const SharedText& head, const SharedText& body) {
  header.head_bytes = static_cast<std::uint32_t>(head.size());
  header.text_bytes = static_cast<std::uint32_t>(head.size() + body.size());
  if (!stream_) return;
  stream_->write({SharedText::borrow(bytes_of(header)), head, body});
  was_used_since_ping_ = header.kind != BrokerMessageKind::Ping;
  start_watchdog();
}

void BrokerProcess::start_watchdog() {
  if (!watchdog_.is_set())
    watchdog_.set(std::chrono::milliseconds(context_.config.egress.stall_timeout_ms) / kChecksInTimeout);
}

// A broker that hangs or spins holds up every tenant. One that is idle is not woken.
void BrokerProcess::check_health() {
  if (missed_checks_) {
    if (++*missed_checks_ >= kChecksInTimeout) return give_up("did not answer within egress.stall_timeout");
    start_watchdog();
  } else if (was_used_since_ping_ || listener_.is_busy(*this)) {
    missed_checks_ = 0;
    send({.kind = BrokerMessageKind::Ping});
  }
}

void BrokerProcess::on_packet(std::string_view /*bytes*/) {
  if (is_ready()) return give_up("sent a message out of phase");
  auto ends = socket_pair(SOCK_STREAM);
  const Result<> sent = ends.and_then([&](const auto& pair) {
    return send_packet(socket(), "stream", std::array{pair.second.get()}, MSG_DONTWAIT);
  });
  if (!sent) return give_up("could not be given its socket: " + sent.error());
  stream_.emplace(context_.loop, std::move(ends->first),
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
      return message ? on_message(std::move(*message)) : Result<>();
    });
    if (taken) continue;
    stream_->pause_reading();
    return give_up("sent " + taken.error());
  }
}

Result<> BrokerProcess::on_message(BrokerMessage message) {
  if (message.header.kind != BrokerMessageKind::Pong) return listener_.on_message(*this, std::move(message));
  missed_checks_.reset();
  return {};
}

void BrokerProcess::on_gone() {
  watchdog_.cancel();
  stream_.reset();
  if (is_ready()) listener_.on_gone(*this);
}

}  // namespace sandboxd
