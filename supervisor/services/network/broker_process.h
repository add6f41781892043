#pragma once

#include "ipc/broker_messages.h"
#include "supervisor/process/child.h"

namespace sandboxd {

// The supervisor's handle on the egress broker. A server may have taken that over, so what it sends is
// checked.
class BrokerProcess final : public Child {
 public:
  struct Listener {
    // The error says what is wrong with the message, and ends the broker.
    std::function<Result<>(BrokerMessage)> on_message;
    // Some of what was queued for it has been sent.
    Callback on_sent;
    // It was ready, and has died.
    Callback on_gone;
  };

  BrokerProcess(EventLoop& loop, Children& children, Listener listener);

  // Once it is ready.
  void send(BrokerHeader header, const SharedText& head = {}, const SharedText& body = {});
  std::size_t unsent_bytes() const { return stream_ ? stream_->unsent_bytes() : 0; }

 private:
  void on_packet(std::string_view bytes) override;
  void on_gone() override;
  void on_bytes(std::string_view bytes);

  EventLoop& event_loop_;
  Listener listener_;
  BrokerReader reader_{sizeof(ResponsePart) + kLargestResponseHead + kLargestBodyPiece};
  std::optional<Stream> stream_;
};

}  // namespace sandboxd
