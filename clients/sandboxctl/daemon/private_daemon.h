#pragma once

#include <sys/types.h>

#include <memory>
#include <span>
#include <string>

#include "base/os/descriptor.h"
#include "base/result.h"

namespace sandboxd::cli {

// A sandboxd for one call, in a temporary folder. It ends when its stdin closes, and so with this process,
// however that ends.
class PrivateDaemon {
 public:
  // Returns once the daemon listens. Each of `settings` is KEY=VALUE.
  static Result<std::unique_ptr<PrivateDaemon>> start(std::span<const std::string> settings);

  PrivateDaemon() = default;
  PrivateDaemon(const PrivateDaemon&) = delete;
  PrivateDaemon& operator=(const PrivateDaemon&) = delete;
  // Waits until the daemon has ended.
  ~PrivateDaemon();

  std::string socket_path() const;

 private:
  Result<> spawn(std::span<const std::string> settings);
  Result<> await_ready();
  // The daemon's wait status.
  int stop();

  std::string folder_;
  pid_t pid_ = -1;
  Descriptor stdin_;
  Descriptor stdout_;
};

}  // namespace sandboxd::cli
