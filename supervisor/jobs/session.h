#pragma once

#include <deque>
#include <string>

#include "supervisor/io/events.h"
#include "supervisor/jobs/job.h"
#include "supervisor/model/context.h"
#include "supervisor/model/environment.h"
#include "supervisor/pool/idle_worker.h"

namespace sandboxd {

// What `session.open` settles.
struct SessionTerms {
  std::string id;
  Caller owner;
  std::string tenant;
  std::string profile;
  // The defaults of its jobs. `memoryMb` is always among them, and no job can change it.
  RequestedLimits limits;
  std::chrono::milliseconds idle_timeout;
  std::shared_ptr<Workspace> workspace;
  Environment environment;
};

// One conversation: jobs that run in order on one worker. It takes its worker from the pool with its first
// job, and another after losing one. Between jobs it holds the worker, suspended.
class Session {
 public:
  Session(const Context& context, SessionTerms terms, Callback on_expired);
  Session(const Session&) = delete;

  const SessionTerms& terms() const { return terms_; }

  // Restarts the idle timeout.
  void touch() { last_used_ = Clock::now(); }

  // Gives up its worker, and takes no other.
  void close();

  // Its jobs that have no outcome yet. Only the first may run.
  const std::deque<Job*>& jobs() const { return jobs_; }
  void add_job(Job& job) { jobs_.push_back(&job); }
  // Sets the outcome's `state_reset`.
  void remove_job(const Job& job, Outcome& outcome);

  bool has_worker() const { return static_cast<bool>(worker_); }
  // For a job. Empty if there is none, and the job must bring one from the pool.
  Lease lend_worker();
  // After a job. Empty if the worker was lost, and the session's variables with it.
  void take_back(Lease worker, double peak_memory_mb);
  // Drops the idle worker, and its variables.
  void evict();

  // What the idle worker holds, beyond what it shares with its template.
  std::int64_t held_bytes() const { return worker_.held_bytes(); }
  void measure() { worker_.suspend(); }
  Clock::time_point last_used() const { return last_used_; }
  JsonObject describe() const;

 private:
  void lose_worker(LogLevel level, const std::string& what);
  void check_expiry();

  Context context_;
  SessionTerms terms_;
  Callback on_expired_;
  std::deque<Job*> jobs_;
  IdleWorker worker_;
  std::int64_t jobs_run_ = 0;
  Clock::time_point opened_at_ = Clock::now();
  Clock::time_point last_used_ = opened_at_;
  // The variables were lost, and no job has run since.
  bool has_lost_state_ = false;
  bool job_began_without_state_ = false;
  bool is_closed_ = false;
  Timer expiry_;
};

}  // namespace sandboxd
