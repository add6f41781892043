#include "supervisor/pool/pool.h"

#include <algorithm>

#include "ipc/build_id.h"

namespace sandboxd {
namespace {

// A template forks one at a time, so asking for more at once gains nothing.
constexpr std::size_t kMostStarting = 16;
// A warm-up is paid for with idle time, and a pool that has just run dry has none.
constexpr auto kHurryAfterShortage = std::chrono::milliseconds(20);

}  // namespace

Pool::Pool(const PoolContext& context, std::string profile, Callback on_change)
    : context_(context),
      profile_(std::move(profile)),
      on_change_(std::move(on_change)),
      deferred_refill_(context.loop, [this] { refill(); }),
      retry_(context.loop, [this] { refill(); }),
      start_deadline_(context.loop, [this] { replace_slow_starters(); }),
      templates_(
          context,
          {.noun = "template",
           .label = {"profile", profile_},
           .make = [this] { return std::make_unique<TemplateProcess>(context_.loop, context_.children); },
           .command = [this] { return template_command(); },
           .lifetime =
               [this] { return std::chrono::milliseconds(context_.config.pool.template_lifetime_ms); }},
          {[this] { on_new_template(); }, [this] { on_change_(); }}) {}

std::vector<std::string> Pool::template_command() const {
  const Config& config = context_.config;
  const Profile& profile = config.profiles.at(profile_);
  std::vector<std::string> command =
      TemplateArguments{config.confinement.namespaces, context_.account, profile.warmup, profile.libraries}
          .format(build_id());
  command.insert(command.begin(), config.pool.worker_program);
  return command;
}

void Pool::shut_down() {
  templates_.dismiss("the profile was removed");
}

void Pool::start() {
  if (!is_running()) templates_.renew();
}

void Pool::when_started(Keeper::Done done) {
  start();
  templates_.when_started(std::move(done));
}

void Pool::follow_config() {
  if (is_running() || profile_ == kDefaultProfile || context_.config.profiles.at(profile_).warm > 0)
    templates_.follow_config();
  retire_warm_beyond(wanted_warm());
  // Those that are still starting would otherwise fill the pool to its old size.
  while (!starting_.empty() && warm_.size() + starting_.size() > std::max(wanted_warm(), demand_))
    starting_.pop_back();
  refill();
}

Lease Pool::take() {
  // The newest is the likeliest to be in the CPU's caches.
  Lease worker = std::move(warm_.back().lease);
  warm_.pop_back();
  if (!deferred_refill_.is_set()) deferred_refill_.set(kHousekeepingDelay);
  return worker;
}

void Pool::set_demand(std::size_t jobs) {
  demand_ = jobs;
  if (demand_ > 0) {
    start();
    hurry_until_ = Clock::now() + kHurryAfterShortage;
  }
  if (demand_ > 0 || 2 * (warm_.size() + starting_.size()) < wanted_warm()) refill();
}

std::optional<std::string> Pool::trouble() const {
  return templates_.ready() != nullptr ? start_trouble_ : templates_.trouble();
}

void Pool::on_new_template() {
  facts_ = source()->facts();
  starting_.clear();
  warm_.clear();
  is_proven_ = false;
  start_trouble_.reset();
  retry_.cancel();
  refill();
  on_change_();
}

std::size_t Pool::wanted_warm() const {
  const std::int64_t configured = context_.config.profiles.at(profile_).warm;
  const std::int64_t otherwise =
      profile_ == kDefaultProfile ? context_.config.pool.warm : Profile::kWarmOnceUsed;
  return static_cast<std::size_t>(configured >= 0 ? configured : otherwise);
}

void Pool::refill() {
  if (source() == nullptr || retry_.is_set()) return;
  // After a failure, one worker at a time finds out whether they start again.
  const std::size_t most_starting = is_proven_ ? kMostStarting : 1;
  const std::size_t wanted = is_proven_ ? std::max(wanted_warm(), demand_) : warm_.size() + 1;
  while (warm_.size() + starting_.size() < wanted && starting_.size() < most_starting) {
    auto created = context_.workers.create();
    if (!created) return on_failed_start(created.error());
    const auto deadline = Clock::now() + std::chrono::milliseconds(context_.config.pool.start_timeout_ms);
    const auto member = starting_.emplace(starting_.end(), *this, std::move(created->first), deadline);
    member->position = member;
    if (!start_deadline_.is_set()) start_deadline_.set(deadline);
    source()->fork(std::move(created->second),
                   Clock::now() < hurry_until_ ? ForkRequest::AtOnce : ForkRequest::Ahead);
  }
}

void Pool::retire_warm_beyond(std::size_t count) {
  while (warm_.size() > count) warm_.pop_front();
}

void Pool::replace_slow_starters() {
  const auto now = Clock::now();
  auto next = Clock::time_point::max();
  for (Member& start : starting_) {
    if (start.deadline > now) {
      next = std::min(next, start.deadline);
      continue;
    }
    start.fault = "it was not ready within pool.start_timeout";
    start.lease->kill(DeathCause::FailedStart);
    if (start.lease->pid() == 0 && source() != nullptr)
      source()->give_up("did not fork within pool.start_timeout");
  }
  if (next != Clock::time_point::max()) start_deadline_.set(next);
}

void Pool::on_failed_start(const std::string& reason) {
  // Those that were started together count as one failure.
  if (retry_.is_set()) return;
  const auto delay = backoff_.next_delay();
  context_.log.error("a worker could not start",
                     {{"profile", profile_}, {"reason", reason}, {"retryMs", delay.count()}});
  is_proven_ = false;
  retry_.set(delay);
  // A single failed start is not reported, since a fork can fail briefly under load.
  if (delay < std::chrono::milliseconds(100)) return;
  start_trouble_ = "a worker could not start: " + reason;
  on_change_();
}

std::optional<std::int64_t> Pool::Member::permit(const Frame& frame) const {
  if (is_warm) return std::nullopt;
  if (frame.kind == FrameKind::Ready) return 0;
  if (frame.kind == FrameKind::SetupFailed) return 4 * kKiB;
  return std::nullopt;
}

void Pool::Member::on_frame(Frame frame) {
  if (frame.kind == FrameKind::SetupFailed) fault = std::move(frame.text);
  if (!fault.empty() || lease->pid() == 0) return lease->kill(DeathCause::FailedStart);
  pool.on_warm(*this);
}

void Pool::Member::on_broken_protocol(const std::string& what) {
  if (is_warm) return pool.on_lost_warm(*this, "sent " + what);
  fault = "it sent " + what;
}

void Pool::on_warm(Member& member) {
  // Set now, so that a job with the default limit need not wait for it. A failure shows when the job sets it.
  std::ignore = member.lease->cap_memory(context_.config.limits_for(profile_).memory_mb, 0);
  member.is_warm = true;
  member.lease.listen(member, WorkerState::Warm);
  warm_.splice(warm_.end(), starting_, member.position);
  if (!std::exchange(is_proven_, true)) {
    start_trouble_.reset();
    backoff_.reset();
    retry_.cancel();
    retire_warm_beyond(std::max(wanted_warm(), demand_));
  }
  on_change_();
  if (!deferred_refill_.is_set()) refill();
}

void Pool::on_lost_warm(Member& member, const std::string& what) {
  context_.log.warning("a warm worker " + what, {{"profile", profile_}, {"pid", member.lease->pid()}});
  warm_.erase(member.position);
  if (!deferred_refill_.is_set()) deferred_refill_.set(kHousekeepingDelay);
}

void Pool::on_death(Member& member, const Death& death) {
  if (member.is_warm) return on_lost_warm(member, death.exit.describe());
  const std::string fault = std::move(member.fault);
  starting_.erase(member.position);
  // The loss of a template is reported once, by its keeper.
  if (source() == nullptr) return;
  if (!fault.empty()) return on_failed_start(fault);
  on_failed_start(!source()->fork_error().empty() ? source()->fork_error() : "it " + death.exit.describe());
}

}  // namespace sandboxd
