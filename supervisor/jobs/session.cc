#include "supervisor/jobs/session.h"

namespace sandboxd {
namespace {

// The private pages of a worker that has only warmed up.
constexpr std::int64_t kFreshWorkerBytes = 2 * kMiB;

}  // namespace

Session::Session(const Context& context, SessionTerms terms, Callback on_expired)
    : context_(context),
      terms_(std::move(terms)),
      on_expired_(std::move(on_expired)),
      worker_(context.loop, std::bind_front(&Session::lose_worker, this)),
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
  return worker_.take();
}

void Session::take_back(Lease worker, double peak_memory_mb) {
  if (!worker || is_closed_) return evict();
  worker_.keep(std::move(worker), kFreshWorkerBytes + static_cast<std::int64_t>(peak_memory_mb * kMiB));
}

void Session::evict() {
  worker_.drop();
  has_lost_state_ = true;
}

void Session::lose_worker(LogLevel level, const std::string& what) {
  context_.log.write(level, "a session's idle worker " + what,
                     {terms_.owner.log_field(), {"tenant", terms_.tenant}});
  evict();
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
