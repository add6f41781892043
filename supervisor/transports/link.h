#pragma once

#include <deque>
#include <optional>

#include "base/tls/tls.h"
#include "supervisor/io/events.h"
#include "supervisor/io/stream.h"

namespace sandboxd {

// A client's Stream, through TLS where the listener has it. It can pass from one reader to another, as it
// does when HTTP is upgraded. Unlike a Stream, it must not be destroyed from inside its own callback: close
// it.
class Link {
 public:
  // As Stream::Handlers.
  class Reader {
   public:
    virtual void on_bytes(std::string_view bytes) = 0;
    virtual void on_end() = 0;
    virtual void on_sent() = 0;
    // The peer spoke HTTP without TLS. It can be answered in the clear, and its input is dropped.
    virtual void on_plain_http() {}

   protected:
    ~Reader() = default;
  };

  Link(EventLoop& loop, Descriptor socket, Reader& reader, std::optional<Tls> tls = {},
       Callback on_hangup = {});

  void hand_to(Reader& reader) { reader_ = &reader; }
  void close();

  // None of these does anything once it is closed.
  void resume_reading();
  void pause_reading();
  void write(std::span<const SharedText> pieces);
  void write(std::initializer_list<SharedText> pieces) { write(std::span(pieces)); }
  // Only when nothing is unsent.
  void shut_down_writing();
  void shut_down_reading();

  std::size_t unsent_bytes() const { return stream_ ? stream_->unsent_bytes() + unencrypted_bytes_ : 0; }

 private:
  void on_bytes(std::string_view bytes);
  void on_sent();
  void encrypt_slice();
  void flush_tls();

  Reader* reader_;
  std::optional<Stream> stream_;
  std::optional<Tls> tls_;
  // Encrypted a slice at a time, as the peer takes it, so that a large answer does not stall the loop.
  std::deque<SharedText> unencrypted_;
  std::size_t unencrypted_bytes_ = 0;
  Timer next_slice_;
  bool drops_input_ = false;
};

}  // namespace sandboxd
