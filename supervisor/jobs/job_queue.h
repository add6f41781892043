#pragma once

#include <functional>
#include <list>
#include <unordered_map>

#include "supervisor/jobs/job.h"

namespace sandboxd {

// The jobs that wait for a worker, and the order in which they get one.
class JobQueue {
 public:
  enum class Choice : std::uint8_t {
    Take,
    // It cannot start now, and others may go first.
    Skip,
    // It cannot start now, and nothing may go before it.
    Stop,
  };

  void push(Job& job);
  void remove(Job& job);

  // Offers the jobs in order, and removes the one that is taken. Null if none is.
  Job* take(const std::function<Choice(const Job&)>& choose);

  // In the order in which they were accepted.
  const std::list<Job*>& by_age() const { return jobs_; }
  std::int64_t size() const { return std::ssize(jobs_); }
  std::int64_t bytes() const { return bytes_; }

 private:
  std::list<Job*> jobs_;
  std::unordered_map<const Job*, std::list<Job*>::iterator> places_;
  std::int64_t bytes_ = 0;
};

}  // namespace sandboxd
