#include "supervisor/jobs/scheduler.h"

#include <algorithm>

#include "base/os/random.h"
#include "supervisor/jobs/input_checks.h"
#include "supervisor/services/network/access.h"

namespace sandboxd {
namespace {

// Every warm worker may have been killed at once, but a job must not go round for ever.
constexpr int kMostRedeliveries = 8;

}  // namespace

Scheduler::Scheduler(const Context& context, WorkerSource& workers, Sessions& sessions, Observer observer,
                     Egress* egress)
    : context_(context),
      workers_(workers),
      sessions_(sessions),
      observer_(std::move(observer)),
      egress_(egress),
      tenant_workers_(context, workers, [this] { dispatch(); }),
      dispatcher_(context, workers, tenant_workers_,
                  {std::bind_front(&Scheduler::on_turn, this), std::bind_front(&Scheduler::on_round, this)}),
      queue_deadline_(context.loop, [this] { expire_queue(); }),
      id_prefix_(random_hex(4)) {}

std::string Scheduler::new_job_id() {
  return text("{}-{}", id_prefix_, ++jobs_seen_);
}

void Scheduler::submit(std::string id, Caller owner, JobRequest request, std::unique_ptr<JobClient> client,
                       std::shared_ptr<Workspace> workspace) {
  auto owned = std::make_unique<Job>(id, std::move(owner), std::move(request), Limits{}, std::move(client),
                                     Clock::now(), std::move(workspace));
  Job& job = *jobs_.emplace(std::move(id), std::move(owned)).first->second;
  if (auto refusal = admit(job)) return conclude(job, {.error = std::move(refusal)});
  enqueue(job);
  dispatch();
}

std::optional<Error> Scheduler::admit(Job& job) {
  if (auto fault = join_session(job)) return fault;
  if (const auto& name = job.request.network) {
    if (const auto network = select_network(context_.config, *name, job.owner); !network)
      return network.error();
  }
  job.limits = context_.config.limits_for(job.profile(), job.request.limits);
  // The budget must hold the saved pages too, or the job could never start.
  const std::int64_t reservation = Capacity::reservation_for(job.limits.memory_mb) + kRewindingBytes;
  if (job.request.allows_reuse && reservation <= context_.config.pool.memory_budget_bytes)
    job.reuse.key = reuse_key_of(job);
  if (auto fault = check_input(job.request, context_.config.input)) return fault;
  if (job.is_next_in_line() && job.needs_pool() && supply(job.profile()) == Supply::NoSuchProfile)
    return workers_.trouble(job.profile());
  if (refusal_) return Error{ErrorCode::Unavailable, *refusal_};
  if (auto cap = dispatcher_.queue().cap_passed_by(job, capacity().free_slots()))
    return Error{ErrorCode::TenantLimit, std::move(*cap)};
  return make_room_for(job);
}

std::optional<Error> Scheduler::join_session(Job& job) {
  JobRequest& request = job.request;
  if (!request.session) return std::nullopt;
  const auto found = sessions_.find(*request.session, job.owner, request.named_tenant());
  if (!found) return found.error();
  job.session = *found;
  job.session->add_job(job);
  const SessionTerms& terms = job.session->terms();
  request.tenant = terms.tenant;
  if (request.profile.empty()) request.profile = terms.profile;
  request.limits.inherit(terms.limits);
  request.limits.values().memory_mb = terms.memory_mb_for(request.profile);
  return std::nullopt;
}

std::optional<Error> Scheduler::make_room_for(const Job& job) {
  const Config::Pool& limits = context_.config.pool;
  JobQueue& queue = dispatcher_.queue();
  for (;;) {
    // A job that has a free slot and only waits for its worker to be forked takes no place in the queue.
    const bool has_too_many = queue.size() >= limits.queue_limit + capacity().free_slots();
    const bool is_too_large = queue.size() > 0 && queue.bytes() + job.request.bytes() > limits.queue_bytes;
    if (!has_too_many && !is_too_large) return std::nullopt;
    Error full{ErrorCode::QueueFull,
               has_too_many
                   ? text("The queue is full: pool.queue_limit is {}.", limits.queue_limit)
                   : text("The queue is full: pool.queue_size is {}.", format_size(limits.queue_bytes))};
    Job* displaced = queue.job_to_displace(job, has_too_many ? &Share::queued : &Share::queued_bytes);
    if (displaced == nullptr) return full;
    fail_queued(*displaced, std::move(full));
  }
}

void Scheduler::enqueue(Job& job) {
  dispatcher_.queue().push(job);
  if (job.is_next_in_line()) start_deadline(job, job.accepted_at);
}

void Scheduler::start_deadline(Job& job, Clock::time_point from) {
  job.eligible_at = from;
  queued_since_.emplace(from, &job);
}

Job* Scheduler::find(const std::string& id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : found->second.get();
}

bool Scheduler::stop(const std::string& id, Error error) {
  Job* job = find(id);
  if (job == nullptr) return false;
  if (job->execution) return job->execution->stop(std::move(error));
  fail_queued(*job, std::move(error));
  return true;
}

void Scheduler::stop_all(const Error& error) {
  const auto ids = std::views::keys(jobs_);
  for (const std::string& id : std::vector(ids.begin(), ids.end())) stop(id, error);
}

void Scheduler::resume(const std::string& id) {
  if (const Job* job = find(id); job != nullptr && job->execution) return job->execution->resume();
  dispatcher_.dispatch_soon();
}

void Scheduler::on_round(const Demand& demand) {
  workers_.set_demand(demand);
  // A reload may have removed a profile.
  const auto is_gone = [this](const auto& entry) {
    return supply(entry.first.first) == Supply::NoSuchProfile;
  };
  if (workers_.is_any_down() || std::ranges::any_of(demand, is_gone)) turn_away_hopeless_jobs();
  if (!queued_since_.empty() && !queue_deadline_.is_set()) expire_queue();
}

void Scheduler::turn_away_hopeless_jobs() {
  std::vector<std::pair<std::string, Error>> hopeless;
  for (const Job* job : std::views::values(queued_since_)) {
    if (job->needs_pool() && supply(job->profile()) <= Supply::Down)
      hopeless.emplace_back(job->id, workers_.trouble(job->profile()));
  }
  for (auto& [id, error] : hopeless) stop(id, std::move(error));
}

void Scheduler::on_turn(Job& job) {
  Lease worker = job.needs_pool() ? tenant_workers_.lend(job) : Lease();
  if (job.session && !job.execution) {
    if (Lease kept = job.session->lend_worker(job.profile())) worker = std::move(kept);
  }
  // A tenant's idle worker goes first, as nothing is lost with it.
  const std::int64_t spare_bytes =
      context_.config.pool.memory_with_idle_bytes() - capacity().reserved_bytes();
  if (tenant_workers_.size() > 0) tenant_workers_.hold_at_most(spare_bytes - sessions_.held_bytes());
  sessions_.hold_at_most(spare_bytes);
  job.execution ? job.execution->take_turn() : start(job, std::move(worker));
}

void Scheduler::start(Job& job, Lease worker) {
  queued_since_.erase({job.eligible_at, &job});
  job.execution = std::make_shared<Execution>(
      context_, egress_, job, std::move(worker),
      Execution::Handlers{
          {[this, &job] { dispatcher_.on_waiting(job); }, [this, &job] { dispatcher_.on_runnable(job); },
           [this, &job](std::int64_t bytes) { dispatcher_.on_parked(job, bytes); }},
          [this, &job](Execution::Ending ending) { on_end(job, std::move(ending)); }});
  job.execution->start();
}

void Scheduler::on_end(Job& job, Execution::Ending ending) {
  dispatcher_.remove(job);
  context_.loop.destroy_later(std::move(job.execution));
  Lease sound = ending.is_worker_sound ? std::move(ending.worker) : Lease();
  if (job.session) {
    job.session->take_back(job.profile(), std::move(sound), ending.outcome.stats.peak_memory_mb.value_or(0));
  } else {
    tenant_workers_.take_back(job, std::move(sound), ending.rewound);
  }
  if (ending.is_undelivered && ++job.redeliveries <= kMostRedeliveries) {
    enqueue(job);
  } else {
    conclude(job, std::move(ending.outcome));
  }
  ending.worker.reset();
  dispatch();
}

void Scheduler::expire_queue() {
  const std::chrono::milliseconds patience(context_.config.pool.queue_timeout_ms);
  while (!queued_since_.empty()) {
    const auto [since, oldest] = *queued_since_.begin();
    if (since + patience > Clock::now()) return queue_deadline_.set(since + patience);
    fail_queued(*oldest,
                {ErrorCode::QueueTimeout, text("No worker came free within pool.queue_timeout, which is {}.",
                                               format_duration_ms(patience.count()))});
  }
}

void Scheduler::fail_queued(Job& job, Error error) {
  dispatcher_.remove(job);
  queued_since_.erase({job.eligible_at, &job});
  conclude(job, {.error = std::move(error),
                 .stats = {.queue_ms = to_milliseconds(Clock::now() - job.accepted_at)}});
  // It may have been holding others back.
  if (queued_count() > 0 && (capacity().free_slots() > 0 || !queue_deadline_.is_set()))
    dispatcher_.dispatch_soon();
}

void Scheduler::conclude(Job& job, Outcome outcome) {
  outcome.job_id = job.id;
  outcome.stats.requests = outcome.stats.requests.value_or(0);
  if (job.request.allows_reuse) outcome.stats.is_reused = job.reuse.is_reused;
  if (job.session) {
    const bool was_first = job.is_next_in_line();
    job.session->remove_job(job, outcome);
    if (was_first && !job.session->jobs().empty()) start_deadline(*job.session->jobs().front(), Clock::now());
  }
  const std::unique_ptr<Job> ended = std::move(jobs_.extract(job.id).mapped());
  ended->client->on_outcome(outcome);
  observer_(*ended, outcome);
}

}  // namespace sandboxd
