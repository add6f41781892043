#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

#include "supervisor/jobs/dispatcher.h"
#include "supervisor/jobs/execution.h"
#include "supervisor/jobs/sessions.h"
#include "supervisor/pool/worker_source.h"

namespace sandboxd {

// Owns every job from its acceptance to its outcome, and gives each exactly one.
class Scheduler {
 public:
  using Observer = std::function<void(const Job&, const Outcome&)>;

  // `observer` hears of each outcome, after the client has. Without `egress`, no job has a network.
  Scheduler(const Context& context, WorkerSource& workers, Sessions& sessions, Observer observer,
            Egress* egress = nullptr);

  std::string new_job_id();

  // The outcome may come before this returns.
  void submit(std::string id, Caller owner, JobRequest request, std::unique_ptr<JobClient> client,
              std::shared_ptr<Workspace> workspace);

  // Null once the job has its outcome.
  Job* find(const std::string& id) const;

  // Says whether `error` became the job's outcome. That may come before this returns.
  bool stop(const std::string& id, Error error);
  void stop_all(const Error& error);

  // While there is a reason, new jobs are UNAVAILABLE with it.
  void refuse_new_jobs(std::optional<std::string> reason) { refusal_ = std::move(reason); }

  const std::optional<std::string>& refusal() const { return refusal_; }

  // Starts what can start. Call it when a worker has become ready.
  void dispatch() { dispatcher_.dispatch(); }
  // The job's client is no longer congested.
  void resume(const std::string& id);

  const std::unordered_map<std::string, std::unique_ptr<Job>>& jobs() const { return jobs_; }
  const Sessions& sessions() const { return sessions_; }
  const TenantWorkers& tenant_workers() const { return tenant_workers_; }
  const Capacity& capacity() const { return dispatcher_.capacity(); }
  std::int64_t queued_count() const { return dispatcher_.queue().size(); }

 private:
  using Demand = WorkerSource::Demand;
  using Supply = WorkerSource::Supply;

  // Each gives the reason to refuse the job, if there is one.
  std::optional<Error> admit(Job& job);
  std::optional<Error> join_session(Job& job);
  std::optional<Error> make_room_for(const Job& job);

  Supply supply(std::string_view profile) const { return workers_.supply(profile, WorkerKind::SingleUse); }
  void enqueue(Job& job);
  void on_round(const Demand& demand);
  void turn_away_hopeless_jobs();
  void start_deadline(Job& job, Clock::time_point from);
  void on_turn(Job& job);
  void start(Job& job, Lease worker);
  void on_end(Job& job, Execution::Ending ending);
  void expire_queue();
  void fail_queued(Job& job, Error error);
  void conclude(Job& job, Outcome outcome);

  Context context_;
  WorkerSource& workers_;
  Sessions& sessions_;
  Observer observer_;
  Egress* egress_;
  std::unordered_map<std::string, std::unique_ptr<Job>> jobs_;
  TenantWorkers tenant_workers_;
  Dispatcher dispatcher_;
  std::set<std::pair<Clock::time_point, Job*>> queued_since_;
  Timer queue_deadline_;
  std::optional<std::string> refusal_;
  std::string id_prefix_;
  std::uint64_t jobs_seen_ = 0;
};

}  // namespace sandboxd
