#pragma once

#include <functional>
#include <unordered_map>

#include "supervisor/jobs/capacity.h"
#include "supervisor/jobs/job_queue.h"
#include "supervisor/jobs/tenant_workers.h"
#include "supervisor/model/context.h"
#include "supervisor/pool/worker_source.h"

namespace sandboxd {

// Decides which jobs compute. A job needs a turn to start, and another after each wait. It keeps a turn until
// it waits or ends, unless a tenant with fewer turns is kept out for too long: then it is preempted.
class Dispatcher {
 public:
  struct Handlers {
    // The job has a turn and its memory. If it needs a worker, one is warm.
    std::function<void(Job&)> on_turn;
    // After each round, with the jobs that lacked only a worker.
    std::function<void(const WorkerSource::Demand&)> on_round;
  };

  Dispatcher(const Context& context, const WorkerSource& workers, const TenantWorkers& tenant_workers,
             Handlers handlers);

  // Gives turns to those that can have one.
  void dispatch();
  void dispatch_soon();

  // What a job that has begun tells of itself.
  void on_waiting(Job& job);
  void on_runnable(Job& job);
  void on_parked(Job& job, std::int64_t bytes);
  // In any phase. The caller dispatches.
  void remove(Job& job);

  JobQueue& queue() { return queue_; }
  const JobQueue& queue() const { return queue_; }
  const Capacity& capacity() const { return capacity_; }

 private:
  using Choice = JobQueue::Choice;
  using Demand = WorkerSource::Demand;

  Job* find(const std::function<Choice(const Job&, Presence)>& choose) const;
  Choice consider(const Job& job, Presence presence, Demand& demand) const;
  Choice consider_supply(const Job& job, Demand& demand, std::int64_t most_wanted) const;
  void give_free_turns(Demand& demand);
  void relieve_starved(Demand& demand);
  bool is_starved(const Job& job, Presence presence) const;
  Job* victim_for(const Job& job) const;
  void give_turn(Job& job);
  void preempt(Job& job);

  const WorkerSource& workers_;
  const TenantWorkers& tenant_workers_;
  Handlers handlers_;
  JobQueue queue_;
  Capacity capacity_;
  // The jobs that compute, and since when.
  std::unordered_map<Job*, Clock::time_point> turns_;
  Timer soon_;
  Timer relief_;
  bool is_relief_due_ = false;
  bool is_dispatching_ = false;
  bool must_dispatch_again_ = false;
};

}  // namespace sandboxd
