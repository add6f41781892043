#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "supervisor/io/events.h"
#include "supervisor/jobs/job_clock.h"
#include "supervisor/pool/worker.h"

namespace sandboxd {

// One job's waits and turns. A worker that waits is sent nothing until it has a turn again, so this keeps its
// timer and holds its replies back. It parks a worker that has waited for some milliseconds.
class Waits {
 public:
  struct Handlers {
    // Its turn is over.
    Callback on_waiting;
    // It wants another. take_turn() may come before this returns.
    Callback on_runnable;
    std::function<void(std::int64_t bytes)> on_parked;
  };

  // `worker` and `clock` outlive it. `job` is the number that its frames carry.
  Waits(EventLoop& loop, const Lease& worker, std::uint32_t job, JobClock& clock, Handlers handlers);

  void begin(const WaitingPart& part, bool has_open_tools);
  // Now, or with the next turn. A reply to a blocking call ends no wait, since the job kept its turn.
  void send_reply(const ReplyPart& part, const SharedText& content, bool is_blocking);

  void take_turn();
  // Suspends the worker, and gives what it holds.
  std::optional<std::int64_t> preempt();

  // For a job at its time limit. If its last wait said so, it is told to end well: at once, or when it next
  // waits. That is offered once, and this says whether it was.
  bool offer_to_end();
  // The job has a verdict or has ended, and nothing more is called back.
  void stop();

  bool is_waiting() const { return state_ == State::Waiting; }
  // While it has said that it waits, and has not been woken, the worker may send nothing.
  bool is_asleep() const { return wait_.has_value(); }
  std::size_t held_bytes() const { return held_bytes_; }

 private:
  enum class State : std::uint8_t { Computing, Waiting, Runnable, Stopped };

  void on_timer();
  void set_timer();
  void end_wait();

  const Lease& worker_;
  std::uint32_t job_;
  JobClock& clock_;
  Handlers handlers_;
  Timer timer_;
  Clock::time_point timer_due_;
  State state_ = State::Computing;
  std::optional<WaitingPart> wait_;
  Clock::time_point wake_at_;
  Clock::time_point park_at_;
  std::vector<std::pair<ReplyPart, SharedText>> held_;
  std::size_t held_bytes_ = 0;
  std::uint32_t replies_sent_ = 0;
  bool may_end_at_limit_ = false;
  bool is_at_limit_ = false;
};

}  // namespace sandboxd
