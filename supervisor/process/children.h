#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "supervisor/io/events.h"

namespace sandboxd {

// How a process ended.
struct Exit {
  // Zero unless a signal killed it.
  int signal = 0;
  int status = 0;
  std::int64_t cpu_us = 0;
  std::int64_t peak_rss_kb = 0;

  // As a shell reports it.
  int code() const { return signal != 0 ? 128 + signal : status; }
  // "was killed by SIGSEGV" or "exited with status 1".
  std::string describe() const;
};

std::string signal_name(int signal);

// Reaps every child of the supervisor. Since nothing else reaps, a watched pid cannot be reused, and a signal
// sent through this class cannot reach another process.
class Children {
 public:
  struct Handlers {
    std::function<void(const Exit&)> on_exit;
    // Optional: something has stopped the process.
    Callback on_stop;
  };

  // `report` is told of each signal that the kernel refuses.
  Children(EventLoop& loop, std::function<void(std::string_view)> report);

  // False if `pid` is no child of this process, or is watched already.
  bool watch(pid_t pid, const Handlers& handlers);

  // Kills it, and reaps it later without calling back.
  void abandon(pid_t pid);

  // Does nothing once the child has been reaped.
  void send_signal(pid_t pid, int signal) const;
  std::optional<std::int64_t> cpu_us(pid_t pid) const;
  // Nothing where /proc hides the process.
  std::optional<std::int64_t> resident_bytes(pid_t pid) const;
  // Whether the kernel says that it sleeps in a call of its own, and is neither stopped nor kept from a core.
  bool is_sleeping(pid_t pid) const;

  // Kills every child and blocks until they are gone, or a few seconds have passed. Nothing is called back.
  void end_all();

 private:
  void reap();

  std::function<void(std::string_view)> report_;
  std::unordered_map<pid_t, Handlers> watched_;
  SignalWatch signals_;
};

}  // namespace sandboxd
