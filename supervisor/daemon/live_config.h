#pragma once

#include <functional>
#include <string>
#include <vector>

#include "policy/config/load.h"
#include "supervisor/io/event_loop.h"

namespace sandboxd {

// The configuration in force. A reload changes it in place, wholly or not at all, so the daemon's parts can
// keep a reference to it.
class LiveConfig {
 public:
  // Sees the coming configuration while the old one is still in force. It refuses it, or gives what to do
  // once it is in force.
  using Listener = std::function<Result<Callback>(const Config& next)>;

  LiveConfig(ConfigSource source, Config config);

  // Not const, for what the daemon settles as it starts.
  Config& current() { return current_; }
  const Config& current() const { return current_; }
  const ConfigSource& source() const { return source_; }

  void on_reload(Listener listener) { listeners_.push_back(std::move(listener)); }

  struct Next {
    Config config;
    // The keys that have changed, but keep their old value until the next start.
    std::vector<std::string> need_restart;
  };
  // The two steps of a reload.
  Result<Next> read();
  Result<> apply(Config next);

 private:
  ConfigSource source_;
  Config as_first_loaded_;
  Config current_;
  std::vector<Listener> listeners_;
};

}  // namespace sandboxd
