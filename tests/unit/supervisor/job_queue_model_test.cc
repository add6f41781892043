#include <algorithm>
#include <random>

#include <doctest/doctest.h>

#include "supervisor/jobs/job_queue.h"
#include "tests/unit/supervisor/simulated_pool.h"

namespace sandboxd::test {
namespace {

// Does things at random to a JobQueue and to two plain lists, from which it knows what the queue may answer.
class QueueModel {
 public:
  explicit QueueModel(unsigned seed) : random_(seed) {
    rules_.user.max_active = below(4);
    rules_.tenant.max_active = below(3);
    rules_.tenants["0"].weight = 1 + below(5);
  }

  void step() {
    const std::int64_t action = below(10);
    if (action < 4) {
      submit();
    } else if (action < 7) {
      take();
    } else if (action < 9 && !running_.empty()) {
      finish();
    } else if (!queued_.empty()) {
      queue_.remove(*remove_any(queued_));
    }
    std::int64_t bytes = 0;
    for (const Job* job : queued_) bytes += job->request.bytes();
    REQUIRE(queue_.size() == std::ssize(queued_));
    REQUIRE(queue_.bytes() == bytes);
  }

 private:
  using Jobs = std::vector<Job*>;

  static bool share_user(const Job* one, const Job* other) { return one->owner.uid == other->owner.uid; }
  static bool share_tenant(const Job* one, const Job* other) {
    return share_user(one, other) && one->request.tenant == other->request.tenant;
  }

  std::int64_t below(std::size_t count) { return static_cast<std::int64_t>(random_() % count); }

  Job* remove_any(Jobs& jobs) {
    Job* job = jobs[below(jobs.size())];
    std::erase(jobs, job);
    return job;
  }

  bool is_within_caps(const Job* job) const {
    const auto has_room = [&](auto are_alike, std::int64_t cap) {
      return cap == 0 || std::ranges::count_if(running_, std::bind_front(are_alike, job)) < cap;
    };
    return has_room(share_user, rules_.user.max_active) && has_room(share_tenant, rules_.tenant.max_active);
  }

  void submit() {
    Job& job = jobs_.emplace_back(
        Job{.owner = Caller::user(below(3)), .request = {.tenant = std::to_string(below(4))}});
    job.request.code = SharedText(std::string(below(100), ' '));
    job.accepted_at = Clock::time_point(Clock::duration(jobs_.size()));
    if (queued_.size() >= 16) {
      Job* displaced = queue_.job_to_displace(job, &Share::queued);
      if (displaced == nullptr) return;
      REQUIRE_FALSE(share_tenant(displaced, &job));
      REQUIRE(std::erase(queued_, displaced) == 1);
      REQUIRE(std::ranges::none_of(queued_, [&](const Job* other) {
        return share_tenant(other, displaced) && other->accepted_at > displaced->accepted_at;
      }));
      queue_.remove(*displaced);
    }
    queue_.push(job);
    queued_.push_back(&job);
  }

  void take() {
    // The others stand for jobs whose client or session is not ready.
    Jobs ready = queued_;
    std::erase_if(ready, [this](const Job*) { return below(4) == 0; });
    Job* taken = test::take(queue_, [&](const Job& job) {
      return std::ranges::contains(ready, &job) ? JobQueue::Choice::Take : JobQueue::Choice::Skip;
    });
    std::erase_if(ready, [this](const Job* job) { return !is_within_caps(job); });
    REQUIRE((taken == nullptr ? ready.empty() : std::ranges::contains(ready, taken)));
    if (taken == nullptr) return;
    REQUIRE(std::ranges::none_of(ready, [&](const Job* other) {
      return share_tenant(other, taken) && other->accepted_at < taken->accepted_at;
    }));
    std::erase(queued_, taken);
    running_.push_back(taken);
  }

  void finish() {
    Job* job = remove_any(running_);
    queue_.remove(*job, static_cast<double>(below(500)));
    const bool was_undelivered = below(5) == 0;
    if (!was_undelivered) return;
    queue_.push(*job);
    queued_.push_back(job);
  }

  std::mt19937 random_;
  Fairness rules_;
  JobQueue queue_{rules_};
  std::list<Job> jobs_;
  Jobs queued_;
  Jobs running_;
};

}  // namespace

TEST_CASE(
    "through caps, skips, cancellations, displacement and undelivered jobs, the queue agrees with a model") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    QueueModel model(seed);
    for (int step = 0; step < 1000; ++step) model.step();
  }
}

}  // namespace sandboxd::test
