#include "supervisor/jobs/job_queue.h"

namespace sandboxd {
namespace {

// Forking and reaping a worker, which no job's CPU clock shows.
constexpr double kJobOverheadMs = 1;
// The supervisor's work for a wait.
constexpr double kTurnOverheadMs = 0.05;

bool is_at_cap(const Share& share, std::int64_t free_slots) {
  const ShareRules& rules = share.rules;
  const std::int64_t startable =
      rules.max_active == 0 ? free_slots
                            : std::clamp<std::int64_t>(rules.max_active - share.active, 0, free_slots);
  return rules.max_queued > 0 && share.queued >= rules.max_queued + startable;
}

Presence presence_of(const Share& user, const Share& tenant, std::int64_t itself) {
  if (tenant.active > itself) return Presence::Tenant;
  return user.active > itself ? Presence::Caller : Presence::Nobody;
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

void JobQueue::push_runnable(Job& job) {
  Place& place = places_.at(&job);
  place.phase = JobPhase::Runnable;
  place.position = place.tenant->runnable_jobs.insert(place.tenant->runnable_jobs.end(), &job);
  count_runnable(place, 1);
}

void JobQueue::remove(const Job& job, double cpu_ms) {
  if (places_.at(&job).phase == JobPhase::Computing) end_turn(job, cpu_ms + kJobOverheadMs - kTurnOverheadMs);
  const Place place = places_.extract(&job).mapped();
  if (place.phase != JobPhase::Waiting) unlink(place);
  if (place.phase == JobPhase::Queued) return;
  --place.user->active;
  --place.tenant->active;
}

Job* JobQueue::find(const std::function<Choice(const Job&, Presence)>& choose,
                    const std::function<bool(Presence)>& admits) const {
  for (const User* user : users_.backlog()) {
    for (const Tenant* tenant : user->tenants.backlog()) {
      Choice choice = Choice::Skip;
      const auto search = [&](const std::list<Job*>& jobs, Presence presence) {
        const auto chosen = std::ranges::find_if(
            jobs, [&](const Job* job) { return (choice = choose(*job, presence)) != Choice::Skip; });
        return choice == Choice::Take ? *chosen : nullptr;
      };
      Job* job = search(tenant->runnable_jobs, presence_of(*user, *tenant, 1));
      const Presence presence = presence_of(*user, *tenant, 0);
      if (choice == Choice::Skip && user->may_start_another() && tenant->may_start_another() &&
          admits(presence))
        job = search(tenant->jobs, presence);
      if (job != nullptr) return job;
      const bool holds_its_user = choice == Choice::Reserve && tenant->running == 0;
      if (choice == Choice::Stop || (holds_its_user && user->running == 0)) return nullptr;
      if (holds_its_user) break;
    }
  }
  return nullptr;
}

void JobQueue::start_turn(const Job& job) {
  Place& place = places_.at(&job);
  unlink(place);
  if (std::exchange(place.phase, JobPhase::Computing) == JobPhase::Queued) {
    ++place.user->active;
    ++place.tenant->active;
  }
  place.user_advance_ms = users_.start(*place.user);
  place.tenant_advance_ms = place.user->tenants.start(*place.tenant);
}

void JobQueue::end_turn(const Job& job, double cpu_ms) {
  Place& place = places_.at(&job);
  place.phase = JobPhase::Waiting;
  users_.end(*place.user, place.user_advance_ms, cpu_ms + kTurnOverheadMs);
  place.user->tenants.end(*place.tenant, place.tenant_advance_ms, cpu_ms + kTurnOverheadMs);
}

Presence JobQueue::presence_beside(const Job& job) const {
  const Place& place = places_.at(&job);
  return presence_of(*place.user, *place.tenant, place.phase == JobPhase::Queued ? 0 : 1);
}

double JobQueue::lead_in_turns(const Job& holder, const Job& other) const {
  const auto turns = [](const Share* share) {
    return static_cast<double>(share->running) / static_cast<double>(share->rules.weight);
  };
  const Place& first = places_.at(&holder);
  const Place& second = places_.at(&other);
  return first.user != second.user ? turns(first.user) - turns(second.user)
                                   : turns(first.tenant) - turns(second.tenant);
}

void JobQueue::unlink(const Place& place) {
  if (place.phase == JobPhase::Runnable) {
    count_runnable(place, -1);
    place.tenant->runnable_jobs.erase(place.position);
  } else {
    count(place, -1, -(*place.position)->request.bytes());
    place.tenant->jobs.erase(place.position);
  }
}

void JobQueue::count_runnable(const Place& place, std::int64_t jobs) {
  users_.add_runnable(*place.user, jobs);
  place.user->tenants.add_runnable(*place.tenant, jobs);
}

void JobQueue::count(const Place& place, std::int64_t jobs, std::int64_t bytes) {
  users_.add_queued(*place.user, jobs, bytes);
  place.user->tenants.add_queued(*place.tenant, jobs, bytes);
  size_ += jobs;
  bytes_ += bytes;
}

}  // namespace sandboxd
