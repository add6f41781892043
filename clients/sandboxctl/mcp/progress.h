#pragma once

#include <chrono>
#include <optional>

#include "base/strings.h"
#include "clients/sandboxctl/mcp/protocol.h"

namespace sandboxd::cli {

// The progress notifications of one call. No total is known, so `progress` only counts them.
class Progress {
 public:
  // `token` is JSON.
  explicit Progress(std::string token) : token_(std::move(token)) {}

  // Nothing if the last was sent a moment ago. The line then goes with the next.
  std::optional<std::string> on_log(std::string_view line) {
    constexpr std::size_t kLongestMessage = 200;
    constexpr auto kShortestGap = std::chrono::milliseconds(100);
    message_ = printable(utf8_prefix(trim(line), kLongestMessage));
    if (std::chrono::steady_clock::now() - sent_at_ < kShortestGap) return std::nullopt;
    return next();
  }

  std::string next() {
    sent_at_ = std::chrono::steady_clock::now();
    JsonObject params;
    params.add("progressToken", RawJson{token_}).add("progress", ++count_).add("message", message_);
    return mcp::notification("notifications/progress", params);
  }

 private:
  std::string token_;
  std::string message_ = "Running";
  std::int64_t count_ = 0;
  std::chrono::steady_clock::time_point sent_at_;
};

}  // namespace sandboxd::cli
