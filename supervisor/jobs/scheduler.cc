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

Error unavailable(std::string_view trouble) {
  return {ErrorCode::Unavailable, text("No worker can start: {}.", trouble)};
}

}  // namespace

Scheduler::Scheduler(const PoolContext& context, Pool& pool, Observer observer)
    : context_(context),
      pool_(pool),
      observer_(std::move(observer)),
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
  if (auto refusal = reason_to_refuse(job)) return conclude(job, {.error = std::move(refusal)});
  queue_.push(job);
  dispatch();
}

std::optional<Error> Scheduler::reason_to_refuse(const Job& job) const {
  const Config& config = context_.config;
  if (auto fault = check_input(job.request, config.input)) return fault;
  if (!job.request.session.empty()) return Error{ErrorCode::SessionNotFound, "There is no such session."};
  if (!job.request.profile.empty() && job.request.profile != kDefaultProfile)
    return Error{ErrorCode::NotFound, "There is no such profile."};
  if (refusal_) return Error{ErrorCode::Unavailable, *refusal_};
  // A job that has a free slot and only waits for its worker to be forked takes no place in the queue.
  if (queue_.size() >= config.pool.queue_limit + capacity_.free_slots()) {
    return Error{ErrorCode::QueueFull,
                 text("The queue is full: pool.queue_limit is {}.", config.pool.queue_limit)};
  }
  if (queue_.size() > 0 && queue_.bytes() + job.request.bytes() > config.pool.queue_bytes) {
    return Error{ErrorCode::QueueFull,
                 text("The queue is full: pool.queue_size is {}.", format_size(config.pool.queue_bytes))};
  }
  return std::nullopt;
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
  if (queue_.size() > 0 && !queue_deadline_.is_set()) expire_queue();
}

void Scheduler::start_what_can_start() {
  std::size_t demand = 0;
  while (capacity_.free_slots() > 0) {
    demand = 0;
    Job* job = queue_.take([&](const Job& candidate) { return consider(candidate, demand); });
    if (job == nullptr) break;
    start(*job);
  }
  pool_.set_demand(demand);
  if (const auto trouble = pool_.trouble(); trouble && pool_.warm_count() == 0) {
    while (queue_.size() > 0) fail_queued(*queue_.by_age().front(), unavailable(*trouble));
  }
}

JobQueue::Choice Scheduler::consider(const Job& job, std::size_t& demand) const {
  using enum JobQueue::Choice;
  if (job.client->is_congested()) return Skip;
  // Small jobs must not keep a large one out for ever.
  if (!capacity_.has_room_for(promise_of(job)))
    return capacity_.will_have_room_for(promise_of(job)) ? Stop : Skip;
  if (pool_.warm_count() > 0) return Take;
  return std::cmp_less(++demand, capacity_.free_slots()) ? Skip : Stop;
}

void Scheduler::start(Job& job) {
  const auto on_activity = [this, &job] {
    capacity_.set_waiting(promise_of(job), job.execution->is_waiting());
    if (queue_.size() > 0) dispatch();
  };
  capacity_.start(promise_of(job));
  job.execution = std::make_shared<Execution>(
      context_.loop, job, pool_.take(), context_.config.input,
      Execution::Handlers{on_activity,
                          [this, &job](Execution::Ending ending) { on_end(job, std::move(ending)); }});
  job.execution->start();
}

void Scheduler::on_end(Job& job, Execution::Ending ending) {
  capacity_.end(promise_of(job), job.execution->is_waiting());
  context_.loop.destroy_later(std::move(job.execution));
  if (ending.is_false_start && ++job.false_starts <= kMostFalseStarts) {
    queue_.push(job);
  } else {
    conclude(job, std::move(ending.outcome));
  }
  if (ending.worker != nullptr) context_.workers.retire(*ending.worker);
  dispatch();
}

void Scheduler::expire_queue() {
  const std::chrono::milliseconds patience(context_.config.pool.queue_timeout_ms);
  while (queue_.size() > 0) {
    Job& oldest = *queue_.by_age().front();
    if (oldest.accepted_at + patience > Clock::now())
      return queue_deadline_.set(oldest.accepted_at + patience);
    fail_queued(oldest,
                {ErrorCode::QueueTimeout, text("No worker came free within pool.queue_timeout, which is {}.",
                                               format_duration_ms(patience.count()))});
  }
}

void Scheduler::fail_queued(Job& job, Error error) {
  queue_.remove(job);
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
