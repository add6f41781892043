#include "supervisor/pool/idle_worker.h"

namespace sandboxd {
namespace {

// Jobs that follow each other at once are spared a stop and a restart. An honest worker is asleep anyway.
constexpr auto kSuspensionDelay = std::chrono::milliseconds(10);
// A rewind takes microseconds, or milliseconds after a large job. Its tenant's next job waits meanwhile.
constexpr auto kLongestRewind = std::chrono::milliseconds(500);

}  // namespace

IdleWorker::IdleWorker(EventLoop& loop, OnLost on_lost)
    : on_lost_(std::move(on_lost)), suspension_(loop, [this] { on_timer(); }) {}

void IdleWorker::keep(Lease worker, std::int64_t estimated_bytes) {
  worker_ = std::move(worker);
  held_bytes_ = estimated_bytes;
  is_suspended_ = false;
  worker_.listen(*this, WorkerState::Idle);
  worker_->set_reading(true);
  suspend_at_ = Clock::now() + kSuspensionDelay;
  if (!suspension_.is_set()) suspension_.set(suspend_at_);
}

std::optional<std::int64_t> IdleWorker::permit(const Frame& frame) const {
  return on_ready_ && frame.kind == FrameKind::Ready ? std::optional(0) : std::nullopt;
}

void IdleWorker::on_frame(Frame frame) {
  std::exchange(on_ready_, nullptr)(from_bytes<ReadyPart>(frame.part));
}

void IdleWorker::on_timer() {
  const auto now = Clock::now();
  if (now < suspend_at_) return suspension_.set(suspend_at_);
  if (!on_ready_) return suspend();
  if (now < suspend_at_ + kLongestRewind) return suspension_.set(kSuspensionDelay);
  lose(LogLevel::Warning, "did not rewind in time");
}

Lease IdleWorker::take() {
  if (worker_) worker_->set_suspended(false);
  return std::move(worker_);
}

void IdleWorker::suspend() {
  if (!worker_ || on_ready_ || std::exchange(is_suspended_, true)) return;
  worker_->set_suspended(true);
  held_bytes_ = worker_->held_bytes().value_or(held_bytes_);
}

void IdleWorker::lose(LogLevel level, const std::string& what) {
  drop();
  const OnLost on_lost = on_lost_;
  on_lost(level, what);
}

}  // namespace sandboxd
