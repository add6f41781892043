#pragma once

#include <deque>
#include <map>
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
  // For its jobs that ask for no other.
  std::string profile;
  // The defaults of its jobs. `memoryMb` is always among them, and no job can change it.
  RequestedLimits limits;
  std::chrono::milliseconds idle_timeout;
  std::shared_ptr<Workspace> workspace;
  Environment environment;
  // Of the profiles that have their own, unless the session asked for an amount. A reload changes none.
  std::map<std::string, std::int64_t> memory_mb_by_profile;

  std::int64_t memory_mb_for(const std::string& job_profile) const {
    const auto own = memory_mb_by_profile.find(job_profile);
    return own != memory_mb_by_profile.end() ? own->second : limits.values().memory_mb;
  }
};

// One conversation: jobs that run in order, on one worker for each profile. It takes a worker from the pool
// with the profile's first job, and another after losing it. Between jobs it holds its workers, suspended.
class Session {
 public:
  Session(const Context& context, SessionTerms terms, Callback on_expired);
  Session(const Session&) = delete;

  const SessionTerms& terms() const { return terms_; }

  // Restarts the idle timeout.
  void touch() { last_used_ = Clock::now(); }

  // Gives up its workers, and takes no other.
  void close();

  // Its jobs that have no outcome yet. Only the first may run.
  const std::deque<Job*>& jobs() const { return jobs_; }
  void add_job(Job& job) { jobs_.push_back(&job); }
  // Sets the outcome's `state_reset`.
  void remove_job(const Job& job, Outcome& outcome);

  bool has_worker(std::string_view profile) const;
  // For a job. Empty if there is none, and the job must bring one from the pool.
  Lease lend_worker(std::string_view profile);
  // After a job. Empty if the worker was lost, and the profile's variables with it.
  void take_back(std::string_view profile, Lease worker, double peak_memory_mb);
  // Drops the idle workers, and their variables.
  void evict();

  // What the idle workers hold, beyond what they share with their templates.
  std::int64_t held_bytes() const;
  void measure();
  Clock::time_point last_used() const { return last_used_; }
  JsonObject describe() const;

 private:
  // What the jobs of one profile share.
  struct State {
    State(EventLoop& loop, IdleWorker::OnLost on_lost) : worker(loop, std::move(on_lost)) {}
    void lose();

    IdleWorker worker;
    // The variables were lost, and no job has run since.
    bool is_lost = false;
  };

  State& state_of(std::string_view profile);
  void lose_worker(const std::string& profile, LogLevel level, const std::string& what);
  void check_expiry();

  Context context_;
  SessionTerms terms_;
  Callback on_expired_;
  std::deque<Job*> jobs_;
  std::map<std::string, State, std::less<>> states_;
  std::int64_t jobs_run_ = 0;
  Clock::time_point opened_at_ = Clock::now();
  Clock::time_point last_used_ = opened_at_;
  bool job_began_without_state_ = false;
  bool is_closed_ = false;
  Timer expiry_;
};

}  // namespace sandboxd
