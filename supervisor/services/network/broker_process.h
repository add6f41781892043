#pragma once

#include "ipc/broker_messages.h"
#include "supervisor/model/context.h"
#include "supervisor/process/child.h"

namespace sandboxd {

// The supervisor's handle on the egress broker. A server may have taken that over, so what it sends is
// checked.
class BrokerProcess final : public Child {
 public:
  struct Listener {
    // The error says what is wrong with the message, and ends the broker.
    std::function<Result<>(const BrokerProcess&, BrokerMessage)> on_message;
    // Some of what was queued for it has been sent.
    Callback on_sent;
    // It was ready, and has died.
    std::function<void(const BrokerProcess&)> on_gone;
    // Whether it has a request open.
    std::function<bool(const Child&)> is_busy;
  };

  BrokerProcess(const Context& context, Children& children, Listener listener);

  // Once it is ready.
  void send(BrokerHeader header, const SharedText& head = {}, const SharedText& body = {});
  std::size_t unsent_bytes() const { return stream_ ? stream_->unsent_bytes() : 0; }

 private:
  void on_packet(std::string_view bytes) override;
  void on_gone() override;
  void on_bytes(std::string_view bytes);
  Result<> on_message(BrokerMessage message);
  void start_watchdog();
  void check_health();

  Context context_;
  Listener listener_;
  BrokerReader reader_{sizeof(ResponsePart) + kLargestResponseHead + kLargestBodyPiece};
  std::optional<Stream> stream_;
  Timer watchdog_;
  // How many checks have found a Ping unanswered. Nothing while none is open.
  std::optional<int> missed_checks_;
  bool was_used_since_ping_ = false;
};

}  // namespace sandboxd
