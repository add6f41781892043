#include "supervisor/jobs/scheduler.h"

#include "policy/os/random.h"
#include "supervisor/jobs/input_checks.h"

namespace sandboxd {
namespace {

// Every warm worker may have been killed at once, but a job must not go round for ever.
constexpr int kMostFalseStarts = 8;

std::int64_t promise_of(const Job& job) {
  return Capacity::promise_for(job.limits.memory_mb);
}

}  // namespace

Scheduler::Scheduler(const PoolContext& context, Pools& pools, Observer observer)
    : context_(context),
      pools_(pools),
      observer_(std::move(observer)),
      queue_(context.config.fairness),
      capacity_(context.config.pool),
      queue_deadline_(context.loop, [this] { expire_queue(); }),
      id_prefix_(random_hex(4)) {}

std::string Scheduler::new_job_id() {
  return text("{}-{}", id_prefix_, ++jobs_seen_);
}

void Scheduler::submit(std::string id, Principal owner, JobRequest request,
                       std::unique_ptr<JobClient> client) {
  const Limits limits = request.limits.over(context_.config.limits);
  auto owned = std::make_unique<Job>(id, owner, std::move(request), limits, std::move(client), Clock::now());
  Job& job = *jobs_.emplace(std::move(id), std::move(owned)).first->second;
  if (auto refusal = admit(job)) return conclude(job, {.error = std::move(refusal)});
  enqueue(job);
  dispatch();
}

std::optional<Error> Scheduler::admit(const Job& job) {
  if (auto fault = check_input(job.request, context_.config.input)) return fault;
  if (!job.request.session.empty()) return Error{ErrorCode::SessionNotFound, "There is no such session."};
  if (pools_.find(job.profile()) == nullptr) return Error{ErrorCode::NotFound, "There is no such profile."};
  if (refusal_) return Error{ErrorCode::Unavailable, *refusal_};
  if (auto cap = queue_.cap_passed_by(job, capacity_.free_slots()))
    return Error{ErrorCode::TenantLimit, std::move(*cap)};
  return make_room_for(job);
}

std::optional<Error> Scheduler::make_room_for(const Job& job) {
  const Config::Pool& limits = context_.config.pool;
  for (;;) {
    // A job that has a free slot and only waits for its worker to be forked takes no place in the queue.
    const bool has_too_many = queue_.size() >= limits.queue_limit + capacity_.free_slots();
    const bool is_too_large = queue_.size() > 0 && queue_.bytes() + job.request.bytes() > limits.queue_bytes;
    if (!has_too_many && !is_too_large) return std::nullopt;
    Error full{ErrorCode::QueueFull,
               has_too_many
                   ? text("The queue is full: pool.queue_limit is {}.", limits.queue_limit)
                   : text("The queue is full: pool.queue_size is {}.", format_size(limits.queue_bytes))};
    Job* displaced = queue_.job_to_displace(job, has_too_many ? &Share::queued : &Share::queued_bytes);
    if (displaced == nullptr) return full;
    fail_queued(*displaced, std::move(full));
  }
}

void Scheduler::enqueue(Job& job) {
  queue_.push(job);
  queued_since_.emplace(job.accepted_at, &job);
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

// An outcome or a refill can lead back here, and that call is put off until this one has finished.
void Scheduler::dispatch() {
  must_dispatch_again_ = true;
  if (std::exchange(is_dispatching_, true)) return;
  while (std::exchange(must_dispatch_again_, false)) start_what_can_start();
  is_dispatching_ = false;
  if (!queued_since_.empty() && !queue_deadline_.is_set()) expire_queue();
}

void Scheduler::start_what_can_start() {
  Demand demand;
  while (capacity_.free_slots() > 0) {
    demand.clear();
    Job* job = queue_.take([&](const Job& candidate) { return consider(candidate, demand); });
    if (job == nullptr) break;
    start(*job);
  }
  for (Pool& pool : pools_.all()) {
    pool.set_demand(demand[&pool]);
    if (pool.warm_count() == 0) turn_away_jobs_for(pool);
  }
}

JobQueue::Choice Scheduler::consider(const Job& job, Demand& demand) const {
  using enum JobQueue::Choice;
  if (job.client->is_congested()) return Skip;
  // Small jobs must not keep a large one out for ever.
  if (!capacity_.has_room_for(promise_of(job)))
    return capacity_.will_have_room_for(promise_of(job)) ? Stop : Skip;
  const Pool* pool = pools_.find(job.profile());
  if (pool->warm_count() > 0) return Take;
  std::int64_t& wanted = demand[pool];
  wanted = std::min(wanted + 1, capacity_.free_slots());
  // Workers that are a fork away will fill every slot. A template that is still loading holds nobody up.
  return wanted == capacity_.free_slots() && pool->templates().ready() != nullptr ? Stop : Skip;
}

void Scheduler::turn_away_jobs_for(const Pool& pool) {
  const auto trouble = pool.trouble();
  if (!trouble) return;
  std::vector<std::string> ids;
  for (const Job* job : std::views::values(queued_since_)) {
    if (job->profile() == pool.profile()) ids.push_back(job->id);
  }
  for (const std::string& id : ids)
    stop(id, {ErrorCode::Unavailable, text("No worker can start: {}.", *trouble)});
}

void Scheduler::start(Job& job) {
  const auto on_activity = [this, &job] {
    capacity_.set_waiting(promise_of(job), job.execution->is_waiting());
    if (queue_.size() > 0) dispatch();
  };
  queued_since_.erase({job.accepted_at, &job});
  capacity_.start(promise_of(job));
  job.execution = std::make_shared<Execution>(
      context_.loop, job, pools_.find(job.profile())->take(), context_.config.input,
      Execution::Handlers{on_activity,
                          [this, &job](Execution::Ending ending) { on_end(job, std::move(ending)); }});
  job.execution->start();
}

void Scheduler::on_end(Job& job, Execution::Ending ending) {
  capacity_.end(promise_of(job), job.execution->is_waiting());
  queue_.finish(job, ending.outcome.stats.cpu_ms.value_or(0));
  context_.loop.destroy_later(std::move(job.execution));
  if (ending.is_false_start && ++job.false_starts <= kMostFalseStarts) {
    enqueue(job);
  } else {
    conclude(job, std::move(ending.outcome));
  }
  if (ending.worker != nullptr) context_.workers.retire(*ending.worker);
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
  queue_.remove(job);
  queued_since_.erase({job.accepted_at, &job});
  conclude(job, {.error = std::move(error),
                 .stats = {.queue_ms = to_milliseconds(Clock::now() - job.accepted_at)}});
  // It may have been holding others back.
  if (queue_.size() > 0 && capacity_.free_slots() > 0) context_.loop.post([this] { dispatch(); });
}

void Scheduler::conclude(Job& job, Outcome outcome) {
  outcome.job_id = job.id;
  const std::unique_ptr<Job> ended = std::move(jobs_.extract(job.id).mapped());
  ended->client->on_outcome(outcome);
  observer_(*ended, outcome);
}

}  // namespace sandboxd
