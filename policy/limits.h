#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/result.h"
#include "base/units.h"

namespace sandboxd {

// What one job may use. The initial values are the defaults.
struct Limits {
  std::int64_t timeout_ms = 5 * kSecondMs;
  // Zero when unset: waiting on tools then counts against the timeout.
  std::int64_t tool_wait_ms = 0;
  std::int64_t cpu_ms = 30 * kSecondMs;
  std::int64_t memory_mb = 128;
  std::int64_t max_result_bytes = 5 * kMiB;
  std::int64_t max_log_bytes = 200 * kKiB;
  std::int64_t max_tool_calls = 1000;
  std::int64_t max_write_bytes = kGiB;
  std::int64_t max_requests = 100;
  std::int64_t max_response_bytes = 16 * kMiB;
  std::int64_t approval_wait_ms = 10 * kMinuteMs;

  bool operator==(const Limits&) const = default;
};

constexpr Limits kDefaultCeilings{.timeout_ms = kHourMs,
                                  .tool_wait_ms = kHourMs,
                                  .cpu_ms = 10 * kMinuteMs,
                                  .memory_mb = 2048,
                                  .max_result_bytes = 64 * kMiB,
                                  .max_log_bytes = 16 * kMiB,
                                  .max_tool_calls = 100'000,
                                  .max_write_bytes = 16 * kGiB,
                                  .max_requests = 10'000,
                                  .max_response_bytes = kGiB,
                                  .approval_wait_ms = kHourMs};

// A worker may use this much beyond `memoryMb`: 32 MB for V8's young generation, and the rest for the
// compilers and the garbage collector.
constexpr std::int64_t kMemoryHeadroomMb = 48;

// The largest `memoryMb` that an operator can allow. The isolate is created with it.
constexpr std::int64_t kLargestMemoryMb = 16 * kKiB;

enum class Quantity : std::uint8_t { Count, Milliseconds, Bytes, Megabytes };

struct LimitKind {
  // As requests write it.
  std::string_view name;
  // As the configuration writes it, under `limits` and `ceilings`.
  std::string_view key;
  std::int64_t Limits::* field;
  Quantity quantity;
  std::int64_t minimum;
  std::int64_t maximum;
  std::string_view meaning;
};

// The one table of limits.
std::span<const LimitKind> limit_kinds();

// The limits that a request names, checked against the operator's ceilings.
class RequestedLimits {
 public:
  Result<> set(std::string_view name, double value, const Limits& ceilings);

  bool names(std::int64_t Limits::* field) const;

  // `defaults`, with what was requested in their place.
  Limits over(const Limits& defaults) const;

  // Takes from `fallback` each limit that this request leaves out.
  void inherit(const RequestedLimits& fallback);

  // Unchecked, and negative where a limit is left out.
  Limits& values() { return values_; }
  const Limits& values() const { return values_; }

 private:
  static constexpr std::int64_t kUnset = -1;

  Limits values_{kUnset, kUnset, kUnset, kUnset, kUnset, kUnset, kUnset, kUnset, kUnset, kUnset, kUnset};
};

// Counts a job's log against `maxLogBytes`. The worker and the supervisor each keep one, so the worker
// stops sending exactly where the supervisor stops listening.
class LogBudget {
 public:
  explicit LogBudget(std::int64_t bytes) : remaining_(bytes) {}

  // Charges an entry, and says how many of its bytes fit.
  std::size_t spend(std::size_t bytes);

  bool exceeded() const { return exceeded_; }

 private:
  std::int64_t remaining_;
  bool exceeded_ = false;
};

}  // namespace sandboxd
