#include "supervisor/jobs/dispatcher.h"

#include <algorithm>

#include "supervisor/jobs/execution.h"
#include "supervisor/jobs/session.h"

namespace sandboxd {
namespace {

// A turn that is younger is never taken away. Nearly all end sooner by themselves.
constexpr auto kTimeSlice = std::chrono::milliseconds(250);
// How often the starved are looked for, while any job waits for a turn.
constexpr auto kReliefInterval = std::chrono::milliseconds(100);

bool is_ready(const Job& job) {
  return job.execution || (job.is_next_in_line() && !job.client->is_congested());
}

}  // namespace

Dispatcher::Dispatcher(const Context& context, const WorkerSource& workers,
                       const TenantWorkers& tenant_workers, Handlers handlers)
    : workers_(workers),
      tenant_workers_(tenant_workers),
      handlers_(std::move(handlers)),
      queue_(context.config.fairness),
      capacity_(context.config),
      soon_(context.loop, [this] { dispatch(); }),
      relief_(context.loop, [this] {
        is_relief_due_ = true;
        dispatch();
      }) {}

// An outcome or a refill can lead back here, and that call is put off until this one has finished.
void Dispatcher::dispatch() {
  must_dispatch_again_ = true;
  if (std::exchange(is_dispatching_, true)) return;
  while (std::exchange(must_dispatch_again_, false)) {
    Demand demand;
    if (std::exchange(is_relief_due_, false)) relieve_starved(demand);
    give_free_turns(demand);
    handlers_.on_round(demand);
  }
  is_dispatching_ = false;
  if (!queue_.is_empty() && !relief_.is_set()) relief_.set(kReliefInterval);
}

void Dispatcher::dispatch_soon() {
  if (!soon_.is_set()) soon_.set(Clock::duration());
}

Job* Dispatcher::find(const std::function<Choice(const Job&, Presence)>& choose) const {
  return queue_.find(choose, [this](Presence presence) { return capacity_.has_slot_for(presence); });
}

void Dispatcher::give_free_turns(Demand& demand) {
  while (capacity_.free_turns() > 0) {
    demand.clear();
    Job* job = find([&](const Job& each, Presence presence) { return consider(each, presence, demand); });
    if (job == nullptr) return;
    give_turn(*job);
  }
}

Dispatcher::Choice Dispatcher::consider(const Job& job, Presence presence, Demand& demand) const {
  if (!is_ready(job)) return Choice::Skip;
  if (capacity_.has_room_for(job, presence)) return consider_supply(job, demand, capacity_.free_slots());
  return capacity_.will_have_room_for(job, presence) ? Choice::Reserve : Choice::Skip;
}

Dispatcher::Choice Dispatcher::consider_supply(const Job& job, Demand& demand,
                                               std::int64_t most_wanted) const {
  using enum WorkerSource::Supply;
  if (!job.needs_pool()) return Choice::Take;
  const auto plan = tenant_workers_.plan_for(job);
  if (plan == TenantWorkers::Plan::Reuse) return Choice::Take;
  if (plan == TenantWorkers::Plan::Soon) return Choice::Defer;
  const WorkerKind kind = TenantWorkers::kind_for(plan);
  const auto supply = workers_.supply(job.profile(), kind);
  if (supply == Warm) return Choice::Take;
  std::int64_t& wanted = demand[{std::string(job.profile()), kind}];
  wanted = std::min(wanted + 1, most_wanted);
  // The default profile's workers are a fork away, and will take every turn. Any other profile may be slow,
  // and must hold nobody up.
  const bool takes_every_turn = wanted == capacity_.free_turns() && job.profile() == kDefaultProfile;
  return takes_every_turn && supply == Forking ? Choice::Stop : Choice::Skip;
}

// Each victim has had its slice and each new turn has not, so this ends.
void Dispatcher::relieve_starved(Demand& demand) {
  const auto choose = [&](const Job& job, Presence presence) {
    return is_starved(job, presence) ? consider_supply(job, demand, 1) : Choice::Skip;
  };
  const auto can_go = [this](const Job& job) {
    return capacity_.free_turns() > 0 && capacity_.has_room_for(job, queue_.presence_beside(job));
  };
  while (Job* job = find(choose)) {
    if (!can_go(*job)) preempt(*victim_for(*job));
    if (can_go(*job)) give_turn(*job);
  }
}

bool Dispatcher::is_starved(const Job& job, Presence presence) const {
  if (!is_ready(job) || Clock::now() - job.eligible_at < kReliefInterval / 2) return false;
  // A tenant's only job need not wait behind another's that is too large to start.
  if (capacity_.free_turns() > 0 && capacity_.has_room_for(job, presence))
    return presence != Presence::Tenant;
  return capacity_.will_have_room_for(job, presence) && victim_for(job) != nullptr;
}

// The longest turn of whoever is furthest ahead.
Job* Dispatcher::victim_for(const Job& job) const {
  const auto now = Clock::now();
  Job* victim = nullptr;
  std::pair<double, Clock::duration> worst;
  for (const auto& [holder, since] : turns_) {
    const std::pair standing(queue_.lead_in_turns(*holder, job), now - since);
    if (standing.first <= 0 || standing.second < kTimeSlice || standing <= worst) continue;
    victim = holder;
    worst = standing;
  }
  return victim;
}

void Dispatcher::give_turn(Job& job) {
  queue_.start_turn(job);
  capacity_.start_turn(job);
  turns_.emplace(&job, Clock::now());
  handlers_.on_turn(job);
}

void Dispatcher::preempt(Job& job) {
  // Nobody asked for its core until lately, so the earlier part of a long turn is no debt.
  queue_.end_turn(job, std::min(job.execution->take_turn_cpu_ms(), to_milliseconds(2 * kTimeSlice)));
  turns_.erase(&job);
  job.eligible_at = Clock::now();
  queue_.push_runnable(job);
  capacity_.set_phase(job, JobPhase::Runnable);
  if (const auto bytes = job.execution->preempt()) capacity_.set_parked(job, *bytes);
}

void Dispatcher::on_waiting(Job& job) {
  queue_.end_turn(job, job.execution->take_turn_cpu_ms());
  turns_.erase(&job);
  capacity_.set_phase(job, JobPhase::Waiting);
  if (!queue_.is_empty()) dispatch();
}

void Dispatcher::on_runnable(Job& job) {
  job.eligible_at = Clock::now();
  queue_.push_runnable(job);
  capacity_.set_phase(job, JobPhase::Runnable);
  dispatch();
}

void Dispatcher::on_parked(Job& job, std::int64_t bytes) {
  capacity_.set_parked(job, bytes);
  if (!queue_.is_empty()) dispatch_soon();
}

void Dispatcher::remove(Job& job) {
  queue_.remove(job, turns_.erase(&job) > 0 ? job.execution->take_turn_cpu_ms() : 0);
  capacity_.release(job);
}

}  // namespace sandboxd
