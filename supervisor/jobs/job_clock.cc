#include "supervisor/jobs/job_clock.h"

#include <algorithm>
#include <array>

namespace sandboxd {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

constexpr std::array kLimits{TimeLimit::Wall, TimeLimit::Cpu, TimeLimit::ToolWait, TimeLimit::Delay};

// Even a quiet host takes this long to pass a frame there and back, and up to the second to wake a thread or
// fire a timer. Were that delay, an endless loop of short waits would end late, and as the host's fault.
constexpr auto kRoundTrip = microseconds(25);
constexpr auto kUsualLateness = microseconds(100);

}  // namespace

void JobClock::begin_wait(Clock::time_point now, Clock::time_point due, bool is_on_tools) {
  wait_ = {now, due, is_on_tools};
}

void JobClock::end_wait(Clock::time_point now) {
  if (!wait_) return;
  settle_wait(now);
  off_cpu_ += kRoundTrip;
  wait_.reset();
}

void JobClock::set_asking(Clock::time_point now, bool is_asking) {
  settle_wait(now);
  is_asking_ = is_asking;
  past_approval_waits_ = past_approval_waits_.value_or(Clock::duration());
}

void JobClock::settle_wait(Clock::time_point now) {
  if (!wait_) return;
  past_tool_waits_ = tool_wait(now);
  past_approval_waits_ = approval_wait(now);
  off_cpu_ += present_wait(now);
  wait_->since = now;
}

void JobClock::charge_call(Clock::duration latency, Clock::duration work, Clock::duration cpu) {
  off_cpu_ += std::max(std::min(latency, work + kUsualLateness) - cpu, Clock::duration()) + kRoundTrip;
}

void JobClock::extend(Clock::time_point now, Clock::duration cpu, Clock::duration grace) {
  grace_ += grace - std::min(remaining(TimeLimit::Wall, now, cpu), remaining(TimeLimit::ToolWait, now, cpu));
}

Clock::duration JobClock::length_of_wait(Clock::time_point now) const {
  if (!wait_) return {};
  const Clock::duration lateness = std::max(now - kUsualLateness - wait_->due, Clock::duration());
  return std::max(now - wait_->since - lateness, Clock::duration());
}

std::optional<Clock::duration> JobClock::approval_wait(Clock::time_point now) const {
  return past_approval_waits_.transform(
      [&](Clock::duration past) { return is_asking_ ? past + length_of_wait(now) : past; });
}

Clock::duration JobClock::own(Clock::time_point now, Clock::duration cpu) const {
  return std::min(elapsed(now), cpu + off_cpu_ + present_wait(now));
}

Clock::duration JobClock::tool_wait(Clock::time_point now) const {
  return past_tool_waits_ + (wait_ && wait_->is_on_tools ? present_wait(now) : Clock::duration());
}

Clock::duration JobClock::remaining(TimeLimit limit, Clock::time_point now, Clock::duration cpu) const {
  const bool waits_are_apart = limits_.tool_wait_ms > 0;
  switch (limit) {
    case TimeLimit::Wall:
      return milliseconds(limits_.timeout_ms) + grace_ - own(now, cpu) +
             (waits_are_apart ? tool_wait(now) : Clock::duration());
    case TimeLimit::Cpu: return milliseconds(limits_.cpu_ms) - cpu;
    case TimeLimit::Delay:
      return longest_delay_ - (elapsed(now) - own(now, cpu) - approval_wait(now).value_or(Clock::duration()));
    case TimeLimit::ToolWait: break;
  }
  return waits_are_apart ? milliseconds(limits_.tool_wait_ms) + grace_ - tool_wait(now)
                         : Clock::duration::max();
}

std::optional<TimeLimit> JobClock::exceeded(Clock::time_point now, Clock::duration cpu) const {
  for (const TimeLimit limit : kLimits) {
    if (remaining(limit, now, cpu) <= Clock::duration()) return limit;
  }
  return std::nullopt;
}

Clock::time_point JobClock::next_check(Clock::time_point now, Clock::duration cpu) const {
  // A budget that is nearly spent and not being drawn on must not make the loop spin.
  const Clock::duration shortest_gap =
      std::clamp<Clock::duration>((elapsed(now) - own(now, cpu)) / 100, milliseconds(1), milliseconds(20));
  // A worker has one thread, so no budget shrinks faster than time passes.
  Clock::duration gap = Clock::duration::max();
  for (const TimeLimit limit : kLimits) gap = std::min(gap, remaining(limit, now, cpu));
  return now + std::max(gap, shortest_gap);
}

}  // namespace sandboxd
