#pragma once

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/result.h"
#include "base/units.h"
#include "clients/sandboxctl/io/line_buffer.h"

namespace sandboxd::cli {

// The lines of stdin or a pipe, for a loop that polls. The last needs no "\n", and a byte-order mark is
// dropped.
class LineInput {
 public:
  static constexpr std::size_t kLongestLine = 64 * kMiB;

  explicit LineInput(int descriptor = STDIN_FILENO) : descriptor_(descriptor) {}

  pollfd interest() const { return {.fd = has_ended_ ? -1 : descriptor_, .events = POLLIN}; }
  bool has_ended() const { return has_ended_; }

  // Reads once. Call it when `take` has no line, and poll has found input.
  // A line that is too long fails at once, and the rest of it is skipped.
  Result<> read() {
    std::array<char, 64 * kKiB> chunk;
    const ssize_t count = ::read(descriptor_, chunk.data(), chunk.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return {};
    if (count <= 0) {
      has_ended_ = true;
      if (count < 0) return system_failure("cannot read the input");
      if (lines_.size() > 0) lines_.append("\n");
      return {};
    }
    std::string_view bytes(chunk.data(), static_cast<std::size_t>(count));
    const std::size_t end = std::min(bytes.find('\n'), bytes.size());
    const bool is_too_long = lines_.size() + end > kLongestLine;
    if (is_too_long) lines_ = LineBuffer();
    if (is_too_long || is_skipping_) {
      is_skipping_ = end == bytes.size();
      bytes.remove_prefix(is_skipping_ ? end : end + 1);
    }
    lines_.append(bytes);
    if (is_too_long) return failure("a line is longer than {}", format_size(kLongestLine));
    return {};
  }

  std::optional<std::string> take() {
    auto line = lines_.take();
    if (!line) return std::nullopt;
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    if (line->starts_with(kByteOrderMark)) line->remove_prefix(kByteOrderMark.size());
    if (line->ends_with('\r')) line->remove_suffix(1);
    return std::string(*line);
  }

 private:
  int descriptor_;
  LineBuffer lines_;
  bool is_skipping_ = false;
  bool has_ended_ = false;
};

}  // namespace sandboxd::cli
