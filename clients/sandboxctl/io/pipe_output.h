#pragma once

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "base/result.h"

namespace sandboxd::cli {

// Lines that are written only as fast as they are read, so that a peer that is busy writing is still heard.
class PipeOutput {
 public:
  explicit PipeOutput(int descriptor) : descriptor_(descriptor) {}

  void add(std::string_view line) { (unsent_ += line) += '\n'; }
  bool is_empty() const { return unsent_.empty(); }
  pollfd interest() const { return {.fd = is_empty() ? -1 : descriptor_, .events = POLLOUT}; }

  // A pipe that poll calls writable has room for PIPE_BUF bytes.
  Result<> write() {
    const ssize_t count =
        ::write(descriptor_, &unsent_[sent_], std::min<std::size_t>(unsent_.size() - sent_, PIPE_BUF));
    if (count < 0) return errno == EINTR || errno == EAGAIN ? Result<>() : system_failure("cannot write");
    sent_ += static_cast<std::size_t>(count);
    if (sent_ == unsent_.size()) unsent_.erase(0, std::exchange(sent_, 0));
    return {};
  }

 private:
  int descriptor_;
  std::string unsent_;
  std::size_t sent_ = 0;
};

}  // namespace sandboxd::cli
