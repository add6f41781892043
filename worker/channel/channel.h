#pragma once

#include <array>
#include <list>
#include <string>
#include <string_view>
#include <variant>

#include <v8-primitive.h>

#include "ipc/frames.h"

namespace sandboxd {

// The worker's end of its socket. Every call blocks, and the process exits when the supervisor has gone.
class Channel {
 public:
  // Until this is called, frames that are sent go nowhere, and input is only what `preload` gave.
  // `job` is the number of the last one, in a worker that was rewound.
  void connect(int socket, std::uint32_t job = 0) {
    socket_ = socket;
    job_ = job;
  }
  bool is_connected() const { return socket_ >= 0; }

  // Makes `frame` the next input, for a warm-up job.
  void preload(std::string_view frame);

  // Allocates nothing, so it is safe in a signal handler and with memory exhausted.
  template <typename Part>
  void send(FrameKind kind, const Part& part, std::string_view text = {},
            std::string_view more_text = {}) const {
    send_parts({kind, job_, static_cast<std::uint32_t>(text.size() + more_text.size())}, bytes_of(part), text,
               more_text);
  }

  struct Reply {
    ReplyPart part;
    std::size_t text_bytes;
  };

  // Each leaves the frame's text to be received. Any frame but the one expected ends the process.
  JobPart receive_job();
  // What ends a wait.
  std::variant<Reply, WakePart> receive_event();
  v8::Local<v8::String> receive_text(v8::Isolate* isolate, std::size_t size);
  // An ArrayBuffer, or undefined if there is no memory for one.
  v8::Local<v8::Value> receive_buffer(v8::Isolate* isolate, std::size_t size);

  // Waits for the reply to a blocking call. Other services' replies that come first are kept, and are the
  // next input as if they had never been read. Take its text with receive_ahead.
  Reply await_reply(ServiceKind service);
  void receive_ahead(char* into, std::size_t size);
  // Likewise, for a wait that no reply ends.
  void await_wake();

  bool has_input() const;
  std::uint32_t job() const { return job_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

  // Leaves it to the supervisor to end this process, at a moment when that delays no answer.
  [[noreturn]] void wait_for_end();

 private:
  template <typename Part>
  Part receive(void (Channel::*source)(char*, std::size_t) = &Channel::receive_bytes) {
    Part part;
    (this->*source)(reinterpret_cast<char*>(&part), sizeof part);
    return part;
  }

  void expect_reply(const FrameHeader& header) const;
  bool is_wake(const FrameHeader& header) const {
    return header.kind == FrameKind::Wake && header.job == job_;
  }
  void keep(const FrameHeader& header, const ReplyPart& part);
  void discard(std::size_t size);
  void send_parts(FrameHeader header, std::string_view part, std::string_view text,
                  std::string_view more_text) const;
  void receive_bytes(char* into, std::size_t size);
  std::size_t read_some(char* into, std::size_t size);

  int socket_ = -1;
  std::uint32_t job_ = 0;
  std::uint64_t bytes_read_ = 0;
  // Whole frames, and how much of the first has been received.
  std::list<std::string> kept_;
  std::size_t kept_offset_ = 0;
  std::string_view unread_;
  std::array<char, 16 * kKiB> buffer_;
};

// What this process has used so far. Safe in a signal handler.
Usage measure_usage(std::int64_t heap_bytes);

}  // namespace sandboxd
