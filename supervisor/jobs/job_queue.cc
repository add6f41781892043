#include "supervisor/jobs/job_queue.h"

namespace sandboxd {

void JobQueue::push(Job& job) {
  // A job that comes back after a false start keeps its place.
  auto place = jobs_.end();
  while (place != jobs_.begin() && (*std::prev(place))->accepted_at > job.accepted_at) --place;
  places_.emplace(&job, jobs_.insert(place, &job));
  bytes_ += job.request.bytes();
}

void JobQueue::remove(Job& job) {
  jobs_.erase(places_.extract(&job).mapped());
  bytes_ -= job.request.bytes();
}

Job* JobQueue::take(const std::function<Choice(const Job&)>& choose) {
  for (Job* job : jobs_) {
    const Choice choice = choose(*job);
    if (choice == Choice::Stop) break;
    if (choice == Choice::Skip) continue;
    remove(*job);
    return job;
  }
  return nullptr;
}

}  // namespace sandboxd
