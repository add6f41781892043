#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <unordered_map>

#include "supervisor/jobs/job.h"
#include "supervisor/model/fair_group.h"

namespace sandboxd {

// The jobs that wait for a turn, and the order in which they get one: fair by CPU time between callers, then
// between a caller's tenant labels. Within a label, those that have begun go first, and otherwise the
// earliest.
class JobQueue {
 public:
  enum class Choice : std::uint8_t {
    Take,
    // It cannot start now, and others may go first.
    Skip,
    // It can start in a moment. Its own tenant waits behind it, and others may go first.
    Defer,
    // It is large, and small jobs must not keep it out for ever. Its own tenant waits behind it; others do
    // only while its tenant, and then its user, has nothing running.
    Reserve,
    // It cannot start now, and nothing may go before it.
    Stop,
  };

  // `rules` is read on each push, so a reload takes effect with a tenant's next job.
  explicit JobQueue(const Fairness& rules) : rules_(rules) {}

  // Which cap on queued jobs this one would pass, if any. Jobs that have one of `free_slots` do not count.
  std::optional<std::string> cap_passed_by(const Job& job, std::int64_t free_slots);

  // For a full queue: the newest job of whoever holds the most of it, by `measure`. Null unless they hold
  // more than the owner of `job` would, so that a flood cannot keep others out.
  Job* job_to_displace(const Job& job, std::int64_t Share::* measure);

  void push(Job& job);
  // For a job that has begun, and whose turn is over.
  void push_runnable(Job& job);
  // In any phase. `cpu_ms` is what its turn has cost, if it has one.
  void remove(const Job& job, double cpu_ms = 0);

  // Offers the jobs in order, and gives the one that is taken; null if none is. A job that has no worker is
  // offered only if the caps allow its tenant another, and `admits` does.
  Job* find(const std::function<Choice(const Job&, Presence)>& choose,
            const std::function<bool(Presence)>& admits) const;
  void start_turn(const Job& job);
  void end_turn(const Job& job, double cpu_ms);

  Presence presence_beside(const Job& job) const;
  // How many more turns the owner of `holder` has than that of `other`, for their weights: their callers', or
  // within one caller their tenants'.
  double lead_in_turns(const Job& holder, const Job& other) const;

  bool is_empty() const { return users_.backlog().empty(); }
  // Of the jobs that have no worker.
  std::int64_t size() const { return size_; }
  std::int64_t bytes() const { return bytes_; }

 private:
  struct Tenant : Share {
    std::list<Job*> jobs;
    std::list<Job*> runnable_jobs;
  };
  struct User : Share {
    FairGroup<std::string, Tenant> tenants;
  };
  struct Place {
    User* user;
    Tenant* tenant;
    JobPhase phase = JobPhase::Queued;
    std::list<Job*>::iterator position;
    double user_advance_ms = 0;
    double tenant_advance_ms = 0;
  };

  Place shares_of(const Job& job);
  void count(const Place& place, std::int64_t jobs, std::int64_t bytes);
  void count_runnable(const Place& place, std::int64_t jobs);
  void unlink(const Place& place);

  const Fairness& rules_;
  FairGroup<std::string, User> users_;
  // For jobs in every phase.
  std::unordered_map<const Job*, Place> places_;
  std::int64_t size_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace sandboxd
