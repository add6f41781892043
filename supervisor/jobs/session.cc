#include "supervisor/jobs/session.h"

namespace sandboxd {
namespace {

// Jobs that follow each other at once are spared a stop and a restart. An honest worker is asleep anyway.
constexpr auto kStopDelay = std::chrono::milliseconds(10);

// The private pages of a worker that has only warmed up.
constexpr std::int64_t kFreshWorkerBytes = 2 * kMiB;

}  // namespace

Session::Session(const Context& context, SessionTerms terms, Callback on_expired)
    : context_(context),
      terms_(std::move(terms)),
      on_expired_(std::move(on_expired)),
      stop_(context.loop, [this] { stop_if_idle(); }),
      expiry_(context.loop, [this] { check_expiry(); }) {
  expiry_.set(terms_.idle_timeout);
}

void Session::close() {
  is_closed_ = true;
  expiry_.cancel();
  if (has_worker()) evict();
}

void Session::remove_job(const Job& job, Outcome& outcome) {
  const bool has_run = &job == jobs_.front() && std::exchange(job_began_without_state_, false);
  outcome.state_reset = has_lost_state_ || has_run;
  std::erase(jobs_, &job);
  touch();
}

Lease Session::lend_worker() {
  job_began_without_state_ = std::exchange(has_lost_state_, false);
  ++jobs_run_;
  if (has_worker()) worker_->set_suspended(false);
  return std::move(worker_);
}

void Session::take_back(Lease worker, double peak_memory_mb) {
  if (!worker || is_closed_) return evict();
  worker_ = std::move(worker);
  held_bytes_ = kFreshWorkerBytes + static_cast<std::int64_t>(peak_memory_mb * kMiB);
  worker_.listen(*this, WorkerState::Idle);
  worker_->set_reading(true);
  stop_at_ = Clock::now() + kStopDelay;
  if (!stop_.is_set()) stop_.set(stop_at_);
}

void Session::stop_if_idle() {
  if (has_worker()) Clock::now() < stop_at_ ? stop_.set(stop_at_) : worker_->set_suspended(true);
}

void Session::evict() {
  worker_.reset();
  has_lost_state_ = true;
}

void Session::lose_worker(LogLevel level, const std::string& what) {
  context_.log.write(level, "a session's idle worker " + what,
                     {terms_.owner.log_field(), {"tenant", terms_.tenant}});
  evict();
}

void Session::on_broken_protocol(const std::string& what) {
  lose_worker(LogLevel::Error, "sent " + what);
}

void Session::on_death(const Death& death) {
  lose_worker(LogLevel::Warning, death.exit.describe());
}

void Session::check_expiry() {
  const auto now = Clock::now();
  const auto due = (jobs_.empty() ? last_used_ : now) + terms_.idle_timeout;
  due > now ? expiry_.set(due) : on_expired_();
}

JsonObject Session::describe() const {
  const auto now = Clock::now();
  JsonObject row;
  row.add("session", terms_.id)
      .add("state", jobs_.empty() ? "idle" : "busy")
      .add("uid", terms_.owner.uid)
      .add("tenant", terms_.tenant)
      .add("profile", terms_.profile)
      .add("pid", has_worker() ? std::optional(worker_->pid()) : std::nullopt)
      .add("jobsRun", jobs_run_)
      .add("memoryMb", static_cast<double>(held_bytes()) / kMiB)
      .add("ageMs", to_milliseconds(now - opened_at_))
      .add("idleMs", jobs_.empty() ? to_milliseconds(now - last_used_) : 0.0)
      .add("idleTimeoutMs", terms_.idle_timeout.count());
  return row;
}

}  // namespace sandboxd
