#include "supervisor/pool/pool.h"

#include <algorithm>

namespace sandboxd {
namespace {

// A template forks one at a time, so asking for more at once gains nothing.
constexpr std::size_t kMostStarting = 16;
// A rehearsal is paid for with idle time, and a pool that has just run dry has none.
constexpr auto kHurryAfterShortage = std::chrono::milliseconds(20);

}  // namespace

Pool::Pool(const PoolContext& context, std::string profile, Callback on_change)
    : context_(context),
      profile_(std::move(profile)),
      on_change_(std::move(on_change)),
      deferred_refill_(context.loop, [this] { refill(); }),
      retry_(context.loop, [this] { refill(); }),
      start_deadline_(context.loop, [this] { replace_slow_starters(); }),
      templates_(context, profile_, {[this] { on_new_template(); }, [this] { on_change_(); }}) {}

void Pool::shut_down() {
  retire_all();
  templates_.dismiss();
}

void Pool::start() {
  if (!is_running()) templates_.renew();
}

void Pool::when_started(TemplateKeeper::Done done) {
  start();
  templates_.when_started(std::move(done));
}

void Pool::follow_config() {
  if (is_running() || profile_ == kDefaultProfile || context_.config.profiles.at(profile_).warm > 0)
    templates_.follow_config();
  retire_warm_beyond(wanted_warm());
  // Those that are still starting would otherwise fill the pool to its old size.
  while (!starting_.empty() && warm_.size() + starting_.size() > std::max(wanted_warm(), demand_))
    context_.workers.retire(*starting_.extract(starting_.begin()).key());
  refill();
}

Worker& Pool::take() {
  // The newest is the likeliest to be in the CPU's caches.
  Worker& worker = *warm_.back();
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
  facts_ = templates_.ready()->facts();
  retire_all();
  is_proven_ = false;
  start_trouble_.reset();
  retry_.cancel();
  refill();
  on_change_();
}

void Pool::retire_all() {
  for (const auto& start : std::exchange(starting_, {})) context_.workers.retire(*start.first);
  retire_warm_beyond(0);
}

std::size_t Pool::wanted_warm() const {
  const std::int64_t configured = context_.config.profiles.at(profile_).warm;
  const std::int64_t otherwise =
      profile_ == kDefaultProfile ? context_.config.pool.warm : Profile::kWarmOnceUsed;
  return static_cast<std::size_t>(configured >= 0 ? configured : otherwise);
}

void Pool::refill() {
  TemplateProcess* source = templates_.ready();
  if (source == nullptr || retry_.is_set()) return;
  // After a failure, one worker at a time finds out whether they start again.
  const std::size_t most_starting = is_proven_ ? kMostStarting : 1;
  const std::size_t wanted = is_proven_ ? std::max(wanted_warm(), demand_) : warm_.size() + 1;
  while (warm_.size() + starting_.size() < wanted && starting_.size() < most_starting) {
    auto unborn = context_.workers.create(*this);
    if (!unborn) return on_failed_start(unborn.error());
    const auto deadline = Clock::now() + std::chrono::milliseconds(context_.config.pool.start_timeout_ms);
    starting_.emplace(unborn->worker, Start{deadline});
    if (!start_deadline_.is_set()) start_deadline_.set(deadline);
    source->fork(std::move(*unborn), Clock::now() < hurry_until_ ? ForkRequest::AtOnce : ForkRequest::Ahead);
  }
}

void Pool::retire_warm_beyond(std::size_t count) {
  for (; warm_.size() > count; warm_.pop_front()) context_.workers.retire(*warm_.front());
}

void Pool::replace_slow_starters() {
  const auto now = Clock::now();
  auto next = Clock::time_point::max();
  for (auto& [worker, start] : starting_) {
    if (start.deadline > now) {
      next = std::min(next, start.deadline);
      continue;
    }
    start.fault = "it was not ready within pool.start_timeout";
    worker->kill(DeathCause::FailedStart);
    TemplateProcess* source = templates_.ready();
    if (worker->pid() == 0 && source != nullptr) source->give_up("did not fork within pool.start_timeout");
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
  // One worker can be unlucky.
  if (delay < std::chrono::milliseconds(100)) return;
  start_trouble_ = "a worker could not start: " + reason;
  on_change_();
}

std::optional<std::int64_t> Pool::permit(const Worker& worker, FrameKind kind) const {
  if (worker.state() != WorkerState::Starting) return std::nullopt;
  if (kind == FrameKind::Ready) return 0;
  if (kind == FrameKind::SetupFailed) return 4 * kKiB;
  return std::nullopt;
}

void Pool::on_frame(Worker& worker, Frame frame) {
  Start& start = starting_.at(&worker);
  if (frame.kind == FrameKind::SetupFailed) start.fault = std::move(frame.text);
  if (!start.fault.empty() || worker.pid() == 0) return worker.kill(DeathCause::FailedStart);
  starting_.erase(&worker);
  worker.ready_rss_kb = from_bytes<ReadyPart>(frame.part).peak_rss_kb;
  // Set now, so that a job with the default limit need not wait for it. A failure shows when the job sets it.
  std::ignore = worker.cap_memory(context_.config.limits_for(profile_).memory_mb, 0);
  worker.hand_to(*this, WorkerState::Warm);
  warm_.push_back(&worker);
  if (!std::exchange(is_proven_, true)) {
    start_trouble_.reset();
    backoff_.reset();
    retry_.cancel();
    retire_warm_beyond(std::max(wanted_warm(), demand_));
  }
  on_change_();
  if (!deferred_refill_.is_set()) refill();
}

void Pool::on_broken_protocol(Worker& worker, const std::string& what) {
  if (const auto start = starting_.find(&worker); start != starting_.end())
    start->second.fault = "it sent " + what;
  std::erase(warm_, &worker);
}

void Pool::on_death(Worker& worker, const Death& death) {
  const auto start = starting_.extract(&worker);
  if (!start) {
    std::erase(warm_, &worker);
    context_.log.warning("a warm worker " + death.exit.describe(),
                         {{"profile", profile_}, {"pid", worker.pid()}});
    if (!deferred_refill_.is_set()) deferred_refill_.set(kHousekeepingDelay);
    return;
  }
  // The loss of a template is reported once, by its keeper.
  const TemplateProcess* source = templates_.ready();
  if (source == nullptr) return;
  if (!start.mapped().fault.empty()) return on_failed_start(start.mapped().fault);
  on_failed_start(!source->fork_error().empty() ? source->fork_error() : "it " + death.exit.describe());
}

}  // namespace sandboxd
