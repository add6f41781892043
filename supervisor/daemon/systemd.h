#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/os/descriptor.h"
#include "base/result.h"
#include "supervisor/io/events.h"

// The two protocols of sd_listen_fds(3) and sd_notify(3). systemd keeps them stable for programs that do not
// link libsystemd, and outside systemd all of this does nothing.
namespace sandboxd {

// The listening socket that systemd passed, if it passed one.
Result<std::optional<Descriptor>> take_activated_socket();

class ServiceManager {
 public:
  // Feeds the watchdog from a timer of `loop`, so a loop that hangs is noticed.
  explicit ServiceManager(EventLoop& loop);

  // Lines such as "READY=1".
  void notify(std::string_view state) const;

 private:
  void feed_watchdog();

  std::string address_;
  Descriptor socket_;
  Clock::duration feeding_interval_{};
  Timer feeding_;
};

}  // namespace sandboxd
