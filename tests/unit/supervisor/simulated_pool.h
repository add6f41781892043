#pragma once

#include <list>
#include <map>
#include <string>

#include "supervisor/jobs/job_queue.h"

namespace sandboxd::test {

inline Job* take(JobQueue& queue, const std::function<JobQueue::Choice(const Job&)>& choose) {
  Job* job =
      queue.find([&](const Job& each, Presence) { return choose(each); }, [](Presence) { return true; });
  if (job != nullptr) queue.start_turn(*job);
  return job;
}

// A JobQueue in front of a few slots, on a clock of its own. Each job computes for as long as it is told.
class SimulatedPool {
 public:
  explicit SimulatedPool(std::size_t slots, Fairness fairness = {})
      : rules(std::move(fairness)), slots_(slots) {}

  static Job make_job(uid_t uid, const std::string& tenant) {
    return {.owner = Caller::user(uid), .request = {.tenant = tenant}};
  }

  Job& submit(uid_t uid, const std::string& tenant, double cpu_ms, int copies = 1) {
    for (int copy = 0; copy < copies; ++copy) {
      Job& job = jobs_.emplace_back(make_job(uid, tenant));
      job.accepted_at = Clock::time_point(Clock::duration(jobs_.size()));
      costs_[&job] = cpu_ms;
      queue.push(job);
    }
    fill_slots();
    return jobs_.back();
  }

  // Lets the job that is nearest its end finish, and gives it.
  const Job& finish_one() {
    const auto ended = running_.extract(running_.begin());
    const Job& job = *ended.mapped();
    now_ = ended.key();
    queue.remove(job, costs_[&job]);
    cpu_ms_of[{*job.owner.uid, job.request.tenant}] += costs_[&job];
    fill_slots();
    return job;
  }

  void run_for(double milliseconds) {
    for (const double end = now_ + milliseconds; now_ < end && !running_.empty();) finish_one();
  }

  bool is_running(const Job& job) const { return std::ranges::contains(std::views::values(running_), &job); }
  std::size_t running() const { return running_.size(); }

  Fairness rules;
  JobQueue queue{rules};
  std::map<std::pair<uid_t, std::string>, double> cpu_ms_of;

 private:
  void fill_slots() {
    while (running_.size() < slots_) {
      const Job* job = take(queue, [](const Job&) { return JobQueue::Choice::Take; });
      if (job == nullptr) return;
      running_.emplace(now_ + costs_[job], job);
    }
  }

  std::size_t slots_;
  double now_ = 0;
  std::list<Job> jobs_;
  std::map<const Job*, double> costs_;
  std::multimap<double, const Job*> running_;
};

}  // namespace sandboxd::test
