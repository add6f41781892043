#include "policy/limits.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/strings.h"

namespace sandboxd {
namespace {

// V8's longest string is a little under 512 MB.
constexpr std::int64_t kLargestText = 500 * kMiB;

constexpr auto kLimitKinds = std::to_array<LimitKind>({
    {"timeoutMs", "timeout", &Limits::timeout_ms, Quantity::Milliseconds, 1, 7 * kDayMs,
     "the script's own time, without waits for the host"},
    {"toolWaitMs", "tool_wait", &Limits::tool_wait_ms, Quantity::Milliseconds, 0, 7 * kDayMs,
     "time spent waiting on tools and requests; 0 counts it against the timeout"},
    {"cpuMs", "cpu", &Limits::cpu_ms, Quantity::Milliseconds, 1, 7 * kDayMs, "CPU time"},
    {"memoryMb", "memory", &Limits::memory_mb, Quantity::Megabytes, 1, kLargestMemoryMb,
     "heap, buffers and Wasm memory together"},
    {"maxResultBytes", "max_result", &Limits::max_result_bytes, Quantity::Bytes, 1, kLargestText,
     "size of the value as JSON"},
    {"maxLogBytes", "max_log", &Limits::max_log_bytes, Quantity::Bytes, 0, kLargestText,
     "size of the log, beyond which it is cut"},
    {"maxToolCalls", "max_tool_calls", &Limits::max_tool_calls, Quantity::Count, 0, 100'000'000,
     "number of tool calls"},
    {"maxWriteBytes", "max_write", &Limits::max_write_bytes, Quantity::Bytes, 0, 1024 * kGiB,
     "total that a script writes or copies to files"},
    {"maxRequests", "max_requests", &Limits::max_requests, Quantity::Count, 0, 1'000'000,
     "number of network requests, with each redirect"},
    {"maxResponseBytes", "max_response", &Limits::max_response_bytes, Quantity::Bytes, 0, 1024 * kGiB,
     "size of one response's body, after decompression"},
    {"approvalWaitMs", "approval_wait", &Limits::approval_wait_ms, Quantity::Milliseconds, 1, 7 * kDayMs,
     "time for which tool calls wait for approval, which no other limit counts"},
});

std::unexpected<std::string> unknown_limit(std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(kLimitKinds.size());
  for (const LimitKind& kind : kLimitKinds) names.push_back(kind.name);
  return failure("limits.{} is not a limit; the nearest is limits.{}", utf8_prefix(name, 100),
                 nearest_name(name, names));
}

}  // namespace

std::span<const LimitKind> limit_kinds() {
  return kLimitKinds;
}

Result<> RequestedLimits::set(std::string_view name, double value, const Limits& ceilings) {
  const auto* kind = std::ranges::find(kLimitKinds, name, &LimitKind::name);
  if (kind == kLimitKinds.end()) return unknown_limit(name);
  if (!(value >= static_cast<double>(kind->minimum))) {
    return failure("limits.{} must be a number, {} or more", name, kind->minimum);
  }
  if (value > static_cast<double>(ceilings.*kind->field)) {
    return failure("limits.{} is above the ceiling of {}, which the operator sets with ceilings.{}", name,
                   ceilings.*kind->field, kind->key);
  }
  values_.*kind->field = static_cast<std::int64_t>(std::ceil(value));
  return {};
}

bool RequestedLimits::names(std::int64_t Limits::* field) const {
  return values_.*field != kUnset;
}

Limits RequestedLimits::over(const Limits& defaults) const {
  Limits limits = defaults;
  for (const LimitKind& kind : kLimitKinds) {
    if (names(kind.field)) limits.*kind.field = values_.*kind.field;
  }
  if (!names(&Limits::cpu_ms)) limits.cpu_ms = std::min(limits.cpu_ms, limits.timeout_ms);
  return limits;
}

void RequestedLimits::inherit(const RequestedLimits& fallback) {
  for (const LimitKind& kind : kLimitKinds) {
    if (!names(kind.field)) values_.*kind.field = fallback.values_.*kind.field;
  }
}

std::size_t LogBudget::spend(std::size_t bytes) {
  // Without a floor, empty entries would be free and unbounded.
  constexpr std::int64_t kLeastCharge = 8;
  const std::int64_t available = std::max<std::int64_t>(remaining_, 0);
  const auto size = static_cast<std::int64_t>(bytes);
  exceeded_ = exceeded_ || available == 0 || size > available;
  remaining_ -= std::max(size, kLeastCharge);
  return static_cast<std::size_t>(std::min(size, available));
}

}  // namespace sandboxd
