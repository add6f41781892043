#pragma once

#include <poll.h>

#include <csignal>
#include <span>
#include <utility>
#include <vector>

#include "base/result.h"

namespace sandboxd::cli {

// While this exists, SIGINT, SIGTERM and SIGHUP only make `wait_for` fail, so that the command can clean up.
// Its destructor then ends the program by that signal, as shells expect. A second signal does so at once.
// There is at most one at a time.
class DeferredInterrupts {
 public:
  DeferredInterrupts();
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts();

 private:
  std::vector<std::pair<int, struct sigaction>> replaced_;
};

// poll, without a timeout. Fails once a deferred interrupt has arrived.
Result<> wait_for(std::span<pollfd> descriptors);

}  // namespace sandboxd::cli
