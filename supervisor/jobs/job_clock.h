#pragma once

#include <cstdint>
#include <optional>

#include "policy/limits.h"
#include "supervisor/io/event_loop.h"

namespace sandboxd {

enum class TimeLimit : std::uint8_t { Wall, Cpu, ToolWait };

// Works out when a job has used up its time. It reads no clock itself.
class JobClock {
 public:
  JobClock(const Limits& limits, Clock::time_point start) : limits_(limits), start_(start) {}

  // Says whether the script now has nothing to do but wait on a tool.
  void set_waiting_on_tools(bool is_waiting, Clock::time_point now);

  Clock::duration elapsed(Clock::time_point now) const { return now - start_; }
  Clock::duration tool_wait(Clock::time_point now) const;

  std::optional<TimeLimit> exceeded(Clock::time_point now, Clock::duration cpu) const;

  // No limit can be passed before this, whatever the script does or waits for.
  Clock::time_point next_check(Clock::time_point now, Clock::duration cpu) const;

 private:
  Clock::duration remaining(TimeLimit limit, Clock::time_point now, Clock::duration cpu) const;

  Limits limits_;
  Clock::time_point start_;
  std::optional<Clock::time_point> waiting_since_;
  Clock::duration past_waits_{};
};

}  // namespace sandboxd
