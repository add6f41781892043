#include "supervisor/jobs/waits.h"

#include <algorithm>

namespace sandboxd {
namespace {

// Shorter waits are spared the measuring.
constexpr auto kParkingDelay = std::chrono::milliseconds(10);
constexpr auto kNever = Clock::time_point::max();
// Longer than any limit, and short enough to add to a time.
constexpr std::int64_t kLongestSleepUs = std::int64_t{1} << 50;

}  // namespace

Waits::Waits(EventLoop& loop, const Lease& worker, std::uint32_t job, JobClock& clock, Handlers handlers)
    : worker_(worker), job_(job), clock_(clock), handlers_(std::move(handlers)), timer_(loop, [this] {
        on_timer();
      }) {}

void Waits::begin(const WaitingPart& part, bool has_open_tools) {
  may_end_at_limit_ = part.may_end_at_limit != 0;
  // It is over already. It still counts, or a worker could keep the supervisor busy with these at no cost.
  if (part.is_blocked == 0 && part.replies_read != replies_sent_) return clock_.charge_call({}, {}, {});
  wait_ = part;
  // It was preempted as it began to wait. Its next turn wakes it, and it will say so again.
  if (state_ != State::Computing) return;

  const auto now = Clock::now();
  const bool ends_now = is_at_limit_ && may_end_at_limit_;
  wake_at_ = ends_now            ? now
             : part.sleep_us < 0 ? kNever
                                 : now + std::chrono::microseconds(std::min(part.sleep_us, kLongestSleepUs));
  park_at_ = now + kParkingDelay;
  clock_.begin_wait(now, wake_at_, has_open_tools && part.is_blocked == 0);
  state_ = State::Waiting;
  set_timer();
  handlers_.on_waiting();
}

void Waits::send_reply(const ReplyPart& part, const SharedText& content, bool is_blocking) {
  if (state_ == State::Computing || is_blocking) {
    worker_->send({SharedText::borrow(frame_head(FrameKind::Reply, job_, part, content.size())), content});
    if (!is_blocking) ++replies_sent_;
    return;
  }
  held_.emplace_back(part, content);
  held_bytes_ += content.size();
  if (is_waiting() && wait_->is_blocked == 0) end_wait();
}

void Waits::take_turn() {
  if (state_ == State::Stopped) return;
  state_ = State::Computing;
  park_at_ = kNever;
  worker_->unpark();
  worker_->set_suspended(false);
  const auto wait = std::exchange(wait_, std::nullopt);
  const bool needs_wake = wait && (held_.empty() || wait->is_blocked != 0);
  held_bytes_ = 0;
  for (const auto& [part, content] : std::exchange(held_, {})) send_reply(part, content, false);
  if (needs_wake) {
    const WakePart wake{is_at_limit_ && may_end_at_limit_};
    worker_->send({SharedText::borrow(frame_head(FrameKind::Wake, job_, wake, 0))});
  }
}

std::optional<std::int64_t> Waits::preempt() {
  if (state_ == State::Stopped) return std::nullopt;
  state_ = State::Runnable;
  worker_->set_suspended(true);
  return worker_->held_bytes();
}

bool Waits::offer_to_end() {
  if (!may_end_at_limit_ || std::exchange(is_at_limit_, true)) return false;
  if (is_waiting()) end_wait();
  return true;
}

void Waits::stop() {
  state_ = State::Stopped;
  timer_.cancel();
}

void Waits::end_wait() {
  clock_.end_wait(Clock::now());
  state_ = State::Runnable;
  handlers_.on_runnable();
}

// The timer is left to run out when a reply comes first, which spares a tool call two changes of it.
void Waits::set_timer() {
  const auto due = std::min(is_waiting() ? wake_at_ : kNever, park_at_);
  if (due != kNever && (!timer_.is_set() || due < timer_due_)) timer_.set(timer_due_ = due);
}

void Waits::on_timer() {
  if (is_waiting() && Clock::now() >= wake_at_) end_wait();
  if (!is_asleep() || state_ == State::Stopped) return;
  if (Clock::now() >= park_at_) {
    park_at_ = kNever;
    if (const auto bytes = worker_->park()) handlers_.on_parked(*bytes);
  }
  set_timer();
}

}  // namespace sandboxd
