#pragma once

#include <cstdint>
#include <optional>

#include "policy/limits.h"
#include "supervisor/io/event_loop.h"

namespace sandboxd {

// Delay is the host's fault, and the others the script's.
enum class TimeLimit : std::uint8_t { Wall, Cpu, ToolWait, Delay };

// Splits a job's time in two. The script's own is what there is evidence for: CPU time, the waits that it
// asked for, and the work that its calls took. All the rest is delay, whatever caused it: a busy core, a
// stopped process, a late supervisor. Waiting while a call awaits approval is neither. It reads no clock
// itself.
class JobClock {
 public:
  JobClock(const Limits& limits, Clock::time_point start, Clock::duration longest_delay)
      : limits_(limits), start_(start), longest_delay_(longest_delay) {}

  // A wait stops being the script's own at `due`, even if it is ended later.
  void begin_wait(Clock::time_point now, Clock::time_point due, bool is_on_tools);
  // Does nothing if there is no wait.
  void end_wait(Clock::time_point now);
  // Whether some call awaits approval from now on.
  void set_asking(Clock::time_point now, bool is_asking);
  // For a blocking call that was answered after `latency`, of which `work` was spent on it, `cpu` on a core.
  void charge_call(Clock::duration latency, Clock::duration work, Clock::duration cpu);
  void charge_sleep(Clock::duration time) { off_cpu_ += time; }
  // For a script that is to end well: leaves it `grace` on the wall clock and for tools.
  void extend(Clock::time_point now, Clock::duration cpu, Clock::duration grace);

  Clock::duration elapsed(Clock::time_point now) const { return now - start_; }
  // `cpu` includes that of the job's calls.
  Clock::duration own(Clock::time_point now, Clock::duration cpu) const;
  Clock::duration tool_wait(Clock::time_point now) const;
  // Nothing if no call has awaited approval.
  std::optional<Clock::duration> approval_wait(Clock::time_point now) const;
  Clock::duration delay_left(Clock::time_point now, Clock::duration cpu) const {
    return remaining(TimeLimit::Delay, now, cpu);
  }

  std::optional<TimeLimit> exceeded(Clock::time_point now, Clock::duration cpu) const;

  // No limit can be passed before this, whatever the script does or waits for.
  Clock::time_point next_check(Clock::time_point now, Clock::duration cpu) const;

 private:
  struct Wait {
    Clock::time_point since;
    Clock::time_point due;
    bool is_on_tools;
  };

  // Counts the present wait up to `now`.
  void settle_wait(Clock::time_point now);
  Clock::duration length_of_wait(Clock::time_point now) const;
  // The part of that which is the script's own.
  Clock::duration present_wait(Clock::time_point now) const {
    return is_asking_ ? Clock::duration() : length_of_wait(now);
  }
  Clock::duration remaining(TimeLimit limit, Clock::time_point now, Clock::duration cpu) const;

  Limits limits_;
  Clock::time_point start_;
  Clock::duration longest_delay_;
  std::optional<Wait> wait_;
  Clock::duration off_cpu_{};
  Clock::duration past_tool_waits_{};
  Clock::duration grace_{};
  std::optional<Clock::duration> past_approval_waits_;
  bool is_asking_ = false;
};

}  // namespace sandboxd
