#include "supervisor/jobs/job_clock.h"

#include <algorithm>
#include <array>

namespace sandboxd {
namespace {

using std::chrono::milliseconds;

constexpr std::array kLimits{TimeLimit::Wall, TimeLimit::Cpu, TimeLimit::ToolWait};

}  // namespace

void JobClock::set_waiting_on_tools(bool is_waiting, Clock::time_point now) {
  past_waits_ = tool_wait(now);
  waiting_since_ = is_waiting ? std::optional(now) : std::nullopt;
}

Clock::duration JobClock::tool_wait(Clock::time_point now) const {
  return past_waits_ + (now - waiting_since_.value_or(now));
}

Clock::duration JobClock::remaining(TimeLimit limit, Clock::time_point now, Clock::duration cpu) const {
  const bool waits_are_apart = limits_.tool_wait_ms > 0;
  switch (limit) {
    case TimeLimit::Wall:
      return milliseconds(limits_.timeout_ms) - elapsed(now) +
             (waits_are_apart ? tool_wait(now) : Clock::duration());
    case TimeLimit::Cpu: return milliseconds(limits_.cpu_ms) - cpu;
    case TimeLimit::ToolWait: break;
  }
  return waits_are_apart ? milliseconds(limits_.tool_wait_ms) - tool_wait(now) : Clock::duration::max();
}

std::optional<TimeLimit> JobClock::exceeded(Clock::time_point now, Clock::duration cpu) const {
  for (const TimeLimit limit : kLimits) {
    if (remaining(limit, now, cpu) <= Clock::duration()) return limit;
  }
  return std::nullopt;
}

Clock::time_point JobClock::next_check(Clock::time_point now, Clock::duration cpu) const {
  // A budget that is nearly spent and not being drawn on must not make the loop spin.
  constexpr Clock::duration kShortestGap = milliseconds(1);
  // A worker has one thread, so no budget shrinks faster than time passes.
  Clock::duration gap = Clock::duration::max();
  for (const TimeLimit limit : kLimits) gap = std::min(gap, remaining(limit, now, cpu));
  return now + std::max(gap, kShortestGap);
}

}  // namespace sandboxd
