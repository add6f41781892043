#include "supervisor/jobs/job_queue.h"

namespace sandboxd {
namespace {

// Forking and reaping a worker, which no job's CPU clock shows.
constexpr double kOverheadMs = 1;

bool is_at_cap(const Share& share, std::int64_t free_slots) {
  const ShareRules& rules = share.rules;
  const std::int64_t startable =
      rules.max_active == 0 ? free_slots
                            : std::clamp<std::int64_t>(rules.max_active - share.running, 0, free_slots);
  return rules.max_queued > 0 && share.queued >= rules.max_queued + startable;
}

template <typename Group>
auto* largest(const Group& group, std::int64_t Share::* measure) {
  return group.backlog().empty() ? nullptr : std::ranges::max(group.backlog(), {}, measure);
}

}  // namespace

JobQueue::Place JobQueue::shares_of(const Job& job) {
  User& user = users_.member(job.owner.name, rules_.for_user(job.owner.name));
  return {&user, &user.tenants.member(job.request.tenant, rules_.for_tenant(job.request.tenant))};
}

std::optional<std::string> JobQueue::cap_passed_by(const Job& job, std::int64_t free_slots) {
  const Place place = shares_of(job);
  if (is_at_cap(*place.user, free_slots))
    return text("This user's queue is full: its limit is {}.", place.user->rules.max_queued);
  if (is_at_cap(*place.tenant, place.user->may_start_another() ? free_slots : 0)) {
    return text("This tenant's queue is full: its limit is {}.", place.tenant->rules.max_queued);
  }
  return std::nullopt;
}

Job* JobQueue::job_to_displace(const Job& job, std::int64_t Share::* measure) {
  const Place own = shares_of(job);
  const std::int64_t added = measure == &Share::queued ? 1 : job.request.bytes();
  const auto holds_more = [&](const Share* other, const Share* ours) {
    return other != nullptr && other->*measure > ours->*measure + added;
  };
  if (const User* user = largest(users_, measure); holds_more(user, own.user))
    return largest(user->tenants, measure)->jobs.back();
  const Tenant* tenant = largest(own.user->tenants, measure);
  return holds_more(tenant, own.tenant) ? tenant->jobs.back() : nullptr;
}

void JobQueue::push(Job& job) {
  Place place = shares_of(job);
  // A job that comes back undelivered keeps its place.
  std::list<Job*>& jobs = place.tenant->jobs;
  auto next = jobs.end();
  while (next != jobs.begin() && (*std::prev(next))->accepted_at > job.accepted_at) --next;
  place.position = jobs.insert(next, &job);
  count(place, 1, job.request.bytes());
  places_.emplace(&job, place);
}

void JobQueue::remove(const Job& job) {
  unlink(places_.extract(&job).mapped());
}

Job* JobQueue::take(const std::function<Choice(const Job&)>& choose) {
  for (const User* user : users_.backlog() | std::views::filter(&Share::may_start_another)) {
    for (const Tenant* tenant : user->tenants.backlog() | std::views::filter(&Share::may_start_another)) {
      Choice choice = Choice::Skip;
      const auto chosen = std::ranges::find_if(
          tenant->jobs, [&](const Job* job) { return (choice = choose(*job)) != Choice::Skip; });
      if (choice == Choice::Take) {
        Job* job = *chosen;
        start(*job);
        return job;
      }
      const bool holds_its_user = choice == Choice::Reserve && tenant->running == 0;
      if (choice == Choice::Stop || (holds_its_user && user->running == 0)) return nullptr;
      if (holds_its_user) break;
    }
  }
  return nullptr;
}

void JobQueue::start(const Job& job) {
  Place& place = places_.at(&job);
  unlink(place);
  place.user_advance_ms = users_.start(*place.user);
  place.tenant_advance_ms = place.user->tenants.start(*place.tenant);
}

void JobQueue::finish(const Job& job, double cpu_ms) {
  const Place place = places_.extract(&job).mapped();
  users_.end(*place.user, place.user_advance_ms, cpu_ms + kOverheadMs);
  place.user->tenants.end(*place.tenant, place.tenant_advance_ms, cpu_ms + kOverheadMs);
}

void JobQueue::unlink(const Place& place) {
  count(place, -1, -(*place.position)->request.bytes());
  place.tenant->jobs.erase(place.position);
}

void JobQueue::count(const Place& place, std::int64_t jobs, std::int64_t bytes) {
  users_.add_queued(*place.user, jobs, bytes);
  place.user->tenants.add_queued(*place.tenant, jobs, bytes);
  size_ += jobs;
  bytes_ += bytes;
}

}  // namespace sandboxd
