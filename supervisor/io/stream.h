#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>

#include "base/os/descriptor.h"
#include "supervisor/io/event_loop.h"
#include "supervisor/io/shared_text.h"

namespace sandboxd {

// A stream socket that never blocks the loop. It reads one slice on each turn, so no peer can hold the others
// up, and it queues what the peer has not taken yet.
class Stream {
 public:
  // None is called from inside write().
  struct Handlers {
    // The bytes are gone when it returns.
    std::function<void(std::string_view)> on_bytes;
    // The peer will send nothing more. It may still be reading.
    Callback on_end;
    // Optional. The peer has closed both directions, even if reading is paused.
    Callback on_hangup;
    // Optional. Some of the queue was sent, or dropped because the peer has gone.
    Callback on_sent;
  };

  Stream(EventLoop& loop, Descriptor socket, Handlers handlers);
  ~Stream();

  // A new stream reads nothing until this is called.
  void resume_reading();
  void pause_reading();

  // Delivers at once all that is in the socket: for a peer that is known to be dead.
  void read_remainder();

  void write(std::span<const SharedText> pieces);
  void write(std::initializer_list<SharedText> pieces) { write(std::span(pieces)); }
  std::size_t unsent_bytes() const;

  void shut_down_writing();
  // The peer can send no more, and what it has sent is still delivered.
  void shut_down_reading();

  // Whether the peer went without reading all that was written to it.
  bool peer_left_input_unread() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace sandboxd
