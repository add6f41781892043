#include "supervisor/pool/stock.h"

#include <algorithm>

namespace sandboxd {
namespace {

// A template forks one at a time, so asking for more at once gains nothing.
constexpr std::size_t kMostStarting = 16;
// A warm-up is paid for with idle time, and a pool that has just run dry has none.
constexpr auto kHurryAfterShortage = std::chrono::milliseconds(20);

}  // namespace

Stock::Stock(const PoolContext& context, std::string profile, WorkerKind kind, Templates& templates,
             Callback on_change)
    : context_(context),
      profile_(std::move(profile)),
      kind_(kind),
      templates_(templates),
      on_change_(std::move(on_change)),
      deferred_refill_(context.loop, [this] { refill(); }),
      retry_(context.loop, [this] { refill(); }),
      start_deadline_(context.loop, [this] { replace_slow_starters(); }) {}

void Stock::follow_config() {
  retire_warm_beyond(wanted_warm());
  // Those that are still starting would otherwise fill the pool to its old size.
  while (!starting_.empty() && warm_.size() + starting_.size() > std::max(wanted_warm(), demand_))
    starting_.pop_back();
  refill();
}

Lease Stock::take() {
  // The newest is the likeliest to be in the CPU's caches.
  Lease worker = std::move(warm_.back().lease);
  warm_.pop_back();
  if (!deferred_refill_.is_set()) deferred_refill_.set(kHousekeepingDelay);
  return worker;
}

void Stock::set_demand(std::size_t jobs) {
  demand_ = jobs;
  if (demand_ > 0) hurry_until_ = Clock::now() + kHurryAfterShortage;
  if (demand_ > 0 || 2 * (warm_.size() + starting_.size()) < wanted_warm()) refill();
}

void Stock::restock() {
  starting_.clear();
  warm_.clear();
  is_proven_ = false;
  trouble_.reset();
  retry_.cancel();
  refill();
}

ForkRequest Stock::fork_request() const {
  if (kind_ == WorkerKind::Rewindable) return ForkRequest::Rewindable;
  return Clock::now() < hurry_until_ ? ForkRequest::AtOnce : ForkRequest::Ahead;
}

std::size_t Stock::wanted_warm() const {
  // Each serves many jobs, so it can be forked when the first of them comes.
  if (kind_ == WorkerKind::Rewindable) return 0;
  const std::int64_t configured = context_.config.profiles.at(profile_).warm;
  const std::int64_t otherwise =
      profile_ == kDefaultProfile ? context_.config.pool.warm : Profile::kWarmOnceUsed;
  return static_cast<std::size_t>(configured >= 0 ? configured : otherwise);
}

void Stock::refill() {
  const bool is_unwanted = kind_ == WorkerKind::Rewindable && demand_ == 0 && !trouble_;
  if (is_unwanted || !templates_.is_any_ready() || retry_.is_set()) return;
  // After a failure, one worker at a time finds out whether they start again.
  const std::size_t most_starting = is_proven_ ? kMostStarting * templates_.all().size() : 1;
  const std::size_t wanted = is_proven_ ? std::max(wanted_warm(), demand_) : warm_.size() + 1;
  while (warm_.size() + starting_.size() < wanted && starting_.size() < most_starting) {
    auto created = context_.workers.create();
    if (!created) return on_failed_start(created.error());
    const auto deadline = Clock::now() + std::chrono::milliseconds(context_.config.pool.start_timeout_ms);
    const auto member = starting_.emplace(starting_.end(), *this, std::move(created->first), deadline);
    member->position = member;
    if (!start_deadline_.is_set()) start_deadline_.set(deadline);
    templates_.fork(std::move(created->second), fork_request());
  }
}

void Stock::retire_warm_beyond(std::size_t count) {
  while (warm_.size() > count) warm_.pop_front();
}

void Stock::replace_slow_starters() {
  const auto now = Clock::now();
  auto next = Clock::time_point::max();
  for (Member& start : starting_) {
    if (start.deadline > now) {
      next = std::min(next, start.deadline);
      continue;
    }
    start.fault = "it was not ready within pool.start_timeout";
    start.lease->kill(DeathCause::FailedStart);
    templates_.give_up_on(start.lease.get(), "did not fork within pool.start_timeout");
  }
  if (next != Clock::time_point::max()) start_deadline_.set(next);
}

void Stock::on_failed_start(const std::string& reason) {
  // Those that were started together count as one failure.
  if (retry_.is_set()) return;
  const auto delay = backoff_.next_delay();
  context_.log.error("a worker could not start",
                     {{"profile", profile_}, {"reason", reason}, {"retryMs", delay.count()}});
  is_proven_ = false;
  retry_.set(delay);
  // A single failed start is not reported, since a fork can fail briefly under load.
  if (delay < std::chrono::milliseconds(100)) return;
  trouble_ = "a worker could not start: " + reason;
  on_change_();
}

std::optional<std::int64_t> Stock::Member::permit(const Frame& frame) const {
  if (is_warm) return std::nullopt;
  if (frame.kind == FrameKind::Ready) return 0;
  if (frame.kind == FrameKind::SetupFailed) return 4 * kKiB;
  return std::nullopt;
}

void Stock::Member::on_frame(Frame frame) {
  if (frame.kind == FrameKind::SetupFailed) fault = std::move(frame.text);
  if (!fault.empty() || lease->pid() == 0) return lease->kill(DeathCause::FailedStart);
  stock.on_warm(*this);
}

void Stock::Member::on_broken_protocol(const std::string& what) {
  if (is_warm) return stock.on_lost_warm(*this, "sent " + what);
  fault = "it sent " + what;
}

void Stock::on_warm(Member& member) {
  // Set now, so that a job with the default limit need not wait for it. A failure shows when the job sets it.
  std::ignore = member.lease->cap_memory(context_.config.limits_for(profile_).memory_mb, 0);
  member.is_warm = true;
  member.lease.listen(member, WorkerState::Warm);
  warm_.splice(warm_.end(), starting_, member.position);
  if (!std::exchange(is_proven_, true)) {
    trouble_.reset();
    backoff_.reset();
    retry_.cancel();
    retire_warm_beyond(std::max(wanted_warm(), demand_));
  }
  on_change_();
  if (!deferred_refill_.is_set()) refill();
}

void Stock::on_lost_warm(Member& member, const std::string& what) {
  context_.log.warning("a warm worker " + what, {{"profile", profile_}, {"pid", member.lease->pid()}});
  warm_.erase(member.position);
  if (!deferred_refill_.is_set()) deferred_refill_.set(kHousekeepingDelay);
}

void Stock::on_death(Member& member, const Death& death) {
  if (member.is_warm) return on_lost_warm(member, death.exit.describe());
  const std::string fault = std::move(member.fault);
  starting_.erase(member.position);
  // The loss of a template is reported once, by its keeper.
  if (!templates_.is_any_ready()) return;
  if (!fault.empty()) return on_failed_start(fault);
  const std::string fork_error = templates_.fork_error();
  on_failed_start(fork_error.empty() ? "it " + death.exit.describe() : fork_error);
}

}  // namespace sandboxd
