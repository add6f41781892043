#include "supervisor/jobs/tenant_workers.h"

#include <algorithm>

namespace sandboxd {
namespace {

constexpr std::size_t kRememberedKeys = 8192;
constexpr auto kSweepInterval = std::chrono::seconds(1);

}  // namespace

std::string reuse_key_of(const Job& job) {
  return JsonArray()
      .add(job.owner.name)
      .add(job.request.tenant)
      .add(job.profile())
      .add(job.request.network)
      .str();
}

TenantWorkers::Member::Member(TenantWorkers& owner, Tenants::value_type& its_tenant, const Job& first_job)
    : tenant(its_tenant),
      profile(first_job.profile()),
      worker(owner.context_.loop,
             [this, &owner](LogLevel level, const std::string& what) { owner.on_lost(*this, level, what); }) {
}

TenantWorkers::TenantWorkers(const Context& context, WorkerSource& source, Callback on_change)
    : context_(context),
      source_(source),
      on_change_(std::move(on_change)),
      last_visits_(kRememberedKeys),
      sweeping_(context.loop, [this] { sweep(); }) {}

// It reads no clock, so that lend() comes to the same plan as the dispatcher did.
TenantWorkers::Plan TenantWorkers::plan_for(const Job& job) const {
  if (job.reuse.key.empty() || !context_.config.reuse.enabled) return Plan::SingleUse;
  if (const auto found = tenants_.find(job.reuse.key); found != tenants_.end()) {
    const Tenant& tenant = found->second;
    if (!tenant.ready.empty() && !is_outdated(*tenant.ready.back())) return Plan::Reuse;
    if (tenant.rewinding > 0) return Plan::Soon;
  }
  const bool can_start = source_.supply(job.profile(), WorkerKind::Rewindable) > WorkerSource::Supply::Down;
  return can_start && admits(job.reuse.key) ? Plan::NewRewindable : Plan::SingleUse;
}

bool TenantWorkers::admits(const std::string& key) const {
  const auto places = static_cast<std::size_t>(context_.config.reuse.max_workers);
  if (4 * size() < places) return true;
  const std::size_t hash = std::hash<std::string>()(key);
  const Visit& visit = last_visits_[hash % kRememberedKeys];
  if (visit.hash != hash) return false;
  return size() < places || (!idle_.empty() && idle_.front().last_visit < visit.number);
}

Lease TenantWorkers::lend(Job& job) {
  if (job.reuse.key.empty()) return source_.take(job.profile(), WorkerKind::SingleUse);
  const Plan plan = plan_for(job);
  const std::size_t hash = std::hash<std::string>()(job.reuse.key);
  last_visits_[hash % kRememberedKeys] = {hash, ++visits_};
  job.reuse.kind = kind_for(plan);
  job.reuse.is_reused = plan == Plan::Reuse;
  if (plan == Plan::SingleUse) return source_.take(job.profile(), WorkerKind::SingleUse);

  Member& member = plan == Plan::Reuse ? *tenants_.at(job.reuse.key).ready.back() : add_member(job);
  loans_[&job] = &member;
  ++member.jobs;
  member.last_visit = visits_;
  if (plan == Plan::NewRewindable) return source_.take(job.profile(), WorkerKind::Rewindable);
  ++counts_.reused_jobs;
  member.tenant.second.ready.pop_back();
  member.state = Member::State::Busy;
  busy_.splice(busy_.end(), idle_, member.position);
  return member.worker.take();
}

TenantWorkers::Member& TenantWorkers::add_member(const Job& job) {
  if (std::cmp_greater_equal(size(), context_.config.reuse.max_workers))
    retire(idle_.front(), Retirement::Evicted);
  auto& tenant = *tenants_.try_emplace(job.reuse.key).first;
  ++tenant.second.members;
  const auto member = busy_.emplace(busy_.end(), *this, tenant, job);
  member->position = member;
  if (!sweeping_.is_set()) sweeping_.set(kSweepInterval);
  return *member;
}

void TenantWorkers::take_back(Job& job, Lease worker, const std::optional<ReadyPart>& rewound) {
  if (job.reuse.kind != WorkerKind::Rewindable) return;
  Member& member = *loans_.extract(&job).mapped();
  if (const auto reason = worker ? expiry_of(member) : Retirement::Interrupted)
    return retire(member, *reason);
  member.state = Member::State::Rewinding;
  ++member.tenant.second.rewinding;
  idle_.splice(idle_.end(), busy_, member.position);
  member.worker.keep(std::move(worker), kRewindingBytes);
  if (rewound) return on_rewound(member, *rewound);
  member.worker.await_rewind([this, &member](const ReadyPart& part) { on_rewound(member, part); });
}

void TenantWorkers::on_rewound(Member& member, const ReadyPart& part) {
  if (part.obstacle != Obstacle::None) {
    retire(member, part.obstacle == Obstacle::Pages ? Retirement::Pages : Retirement::Mapping);
  } else if (part.bytes_read != member.worker->sent_bytes()) {
    retire(member, Retirement::Unread);
  } else {
    member.state = Member::State::Ready;
    --member.tenant.second.rewinding;
    member.tenant.second.ready.push_back(member.position);
  }
  on_change_();
}

void TenantWorkers::on_lost(Member& member, LogLevel level, const std::string& what) {
  context_.log.write(level, "a tenant's idle worker " + what, {{"owner", member.tenant.first}});
  retire(member, Retirement::Lost);
  on_change_();
}

bool TenantWorkers::is_outdated(const Member& member) const {
  return member.taken_at < source_.renewed_at(member.profile);
}

std::optional<Retirement> TenantWorkers::expiry_of(const Member& member) const {
  const Config::Reuse& limits = context_.config.reuse;
  if (is_outdated(member)) return Retirement::Outdated;
  if (member.jobs >= limits.max_jobs) return Retirement::Jobs;
  if (Clock::now() - member.taken_at >= std::chrono::milliseconds(limits.max_age_ms)) return Retirement::Age;
  return std::nullopt;
}

void TenantWorkers::retire(Member& member, Retirement reason) {
  ++counts_.retired[std::to_underlying(reason)];
  const auto tenant = tenants_.find(member.tenant.first);
  if (member.state == Member::State::Rewinding) --tenant->second.rewinding;
  std::erase(tenant->second.ready, member.position);
  (member.state == Member::State::Busy ? busy_ : idle_).erase(member.position);
  if (--tenant->second.members == 0) tenants_.erase(tenant);
}

void TenantWorkers::sweep() {
  for (auto next = idle_.begin(); next != idle_.end();) {
    Member& member = *next++;
    if (const auto reason = expiry_of(member)) retire(member, *reason);
  }
  if (size() > 0) sweeping_.set(kSweepInterval);
  on_change_();
}

std::int64_t TenantWorkers::held_bytes() const {
  std::int64_t held = 0;
  for (const Member& member : idle_) held += member.worker.held_bytes();
  return held;
}

void TenantWorkers::hold_at_most(std::int64_t bytes) {
  if (held_bytes() <= bytes) return;
  for (Member& member : idle_) member.worker.suspend();
  for (std::int64_t held = held_bytes(); held > bytes && !idle_.empty();) {
    held -= idle_.front().worker.held_bytes();
    retire(idle_.front(), Retirement::Evicted);
  }
}

JsonObject TenantWorkers::describe() const {
  JsonObject retired;
  for (std::size_t reason = 0; reason < kRetirements.size(); ++reason) {
    if (counts_.retired[reason] > 0) retired.add(kRetirements[reason], counts_.retired[reason]);
  }
  return JsonObject()
      .add("enabled", context_.config.reuse.enabled)
      .add("workers", size())
      .add("idle", idle_.size())
      .add("maxWorkers", context_.config.reuse.max_workers)
      .add("reusedJobs", counts_.reused_jobs)
      .add("retired", retired);
}

}  // namespace sandboxd
