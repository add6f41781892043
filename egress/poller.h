#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>

namespace sandboxd::egress {

using Clock = std::chrono::steady_clock;

// The broker's loop. Each ready socket is served once a turn, so a fast server cannot starve a slow one.
class Poller {
 public:
  using Handler = std::function<void(bool is_readable, bool is_writable)>;

  // Replaces an earlier watch. With neither direction, it ends the watch.
  void watch(int socket, bool for_reading, bool for_writing, Handler handler = nullptr);

  // Waits for a socket or the deadline, and calls the handlers.
  void turn(Clock::time_point deadline);

 private:
  struct Watch {
    short events;
    Handler handler;
  };

  std::map<int, Watch> watches_;
};

}  // namespace sandboxd::egress
