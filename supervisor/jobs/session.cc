#include "supervisor/jobs/session.h"

#include <algorithm>
#include <ranges>

namespace sandboxd {
namespace {

// The private pages of a worker that has only warmed up.
constexpr std::int64_t kFreshWorkerBytes = 2 * kMiB;

}  // namespace

Session::Session(const Context& context, SessionTerms terms, Callback on_expired)
    : context_(context),
      terms_(std::move(terms)),
      on_expired_(std::move(on_expired)),
      expiry_(context.loop, [this] { check_expiry(); }) {
  expiry_.set(terms_.idle_timeout);
}

void Session::close() {
  is_closed_ = true;
  expiry_.cancel();
  evict();
}

void Session::remove_job(const Job& job, Outcome& outcome) {
  const bool has_run = &job == jobs_.front() && std::exchange(job_began_without_state_, false);
  const auto state = states_.find(job.profile());
  outcome.state_reset = has_run || (state != states_.end() && state->second.is_lost);
  std::erase(jobs_, &job);
  touch();
}

Session::State& Session::state_of(std::string_view profile) {
  const std::string name(profile);
  return states_.try_emplace(name, context_.loop, std::bind_front(&Session::lose_worker, this, name))
      .first->second;
}

bool Session::has_worker(std::string_view profile) const {
  const auto state = states_.find(profile);
  return state != states_.end() && state->second.worker;
}

Lease Session::lend_worker(std::string_view profile) {
  State& state = state_of(profile);
  job_began_without_state_ = std::exchange(state.is_lost, false);
  ++jobs_run_;
  return state.worker.take();
}

void Session::take_back(std::string_view profile, Lease worker, double peak_memory_mb) {
  State& state = state_of(profile);
  if (!worker || is_closed_) return state.lose();
  state.worker.keep(std::move(worker), kFreshWorkerBytes + static_cast<std::int64_t>(peak_memory_mb * kMiB));
}

void Session::State::lose() {
  worker.drop();
  is_lost = true;
}

void Session::evict() {
  for (State& state : std::views::values(states_)) {
    if (state.worker) state.lose();
  }
}

std::int64_t Session::held_bytes() const {
  std::int64_t held = 0;
  for (const State& state : std::views::values(states_)) held += state.worker.held_bytes();
  return held;
}

void Session::measure() {
  for (State& state : std::views::values(states_)) state.worker.suspend();
}

void Session::lose_worker(const std::string& profile, LogLevel level, const std::string& what) {
  context_.log.write(level, "a session's idle worker " + what,
                     {terms_.owner.log_field(), {"tenant", terms_.tenant}});
  state_of(profile).lose();
}

void Session::check_expiry() {
  const auto now = Clock::now();
  const auto due = (jobs_.empty() ? last_used_ : now) + terms_.idle_timeout;
  due > now ? expiry_.set(due) : on_expired_();
}

JsonObject Session::describe() const {
  const auto now = Clock::now();
  JsonObject pids;
  std::optional<pid_t> own_pid;
  for (const auto& [profile, state] : states_) {
    if (!state.worker) continue;
    pids.add(profile, state.worker->pid());
    if (profile == terms_.profile) own_pid = state.worker->pid();
  }
  JsonObject row;
  row.add("session", terms_.id)
      .add("state", jobs_.empty() ? "idle" : "busy")
      .add("caller", terms_.owner.name)
      .add("uid", terms_.owner.uid)
      .add("tenant", terms_.tenant)
      .add("profile", terms_.profile)
      .add("pid", own_pid)
      .add("pids", pids)
      .add("jobsRun", jobs_run_)
      .add("memoryMb", static_cast<double>(held_bytes()) / kMiB)
      .add("ageMs", to_milliseconds(now - opened_at_))
      .add("idleMs", jobs_.empty() ? to_milliseconds(now - last_used_) : 0.0)
      .add("idleTimeoutMs", terms_.idle_timeout.count());
  return row;
}

}  // namespace sandboxd
