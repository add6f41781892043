#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/os/descriptor.h"
#include "supervisor/io/events.h"

namespace sandboxd {

// Accepts connections on a listening socket until it is destroyed.
class Acceptor {
 public:
  struct Handlers {
    std::function<void(Descriptor)> on_connection;
    // Called once when descriptors or memory run out. Connections then wait in the kernel's backlog, and are
    // taken when it passes.
    std::function<void(const std::string& reason)> on_trouble;
  };

  Acceptor(EventLoop& loop, Descriptor listener, Handlers handlers);

 private:
  void watch();
  void accept();

  EventLoop& loop_;
  Descriptor listener_;
  Handlers handlers_;
  std::optional<ReadWatch> watch_;
  Timer retry_;
  bool is_in_trouble_ = false;
};

}  // namespace sandboxd
