#include "supervisor/pool/pools.h"

#include "base/strings.h"
#include "policy/config/added_profiles.h"

namespace sandboxd {

Pools::Pools(const PoolContext& context, Callback on_change)
    : context_(context), on_change_(std::move(on_change)) {
  add_missing_pools();
}

void Pools::add_missing_pools() {
  for (const std::string& name : std::views::keys(context_.config.profiles)) {
    if (!pools_.contains(name)) pools_.emplace(name, std::make_unique<Pool>(context_, name, on_change_));
  }
}

void Pools::follow_config(Trials trials) {
  refused_.clear();
  std::erase_if(pools_, [this](const auto& entry) {
    const bool is_removed = !context_.config.profiles.contains(entry.first);
    if (is_removed) entry.second->shut_down();
    return is_removed;
  });
  add_missing_pools();
  for (Pool& pool : all()) {
    const auto trial = std::ranges::find(trials, pool.profile(), &Trial::profile);
    pool.follow_config(trial == trials.end() ? nullptr : &*trial);
  }
}

Trials Pools::trials_for(const Config& next) const {
  Trials trials;
  for (const auto& [name, profile] : next.profiles) {
    const Pool* pool = find(name);
    const bool is_to_run = profile.warm > 0 || (pool != nullptr && pool->is_running());
    if (!is_to_run && is_as_built_in(next.profiles, name)) continue;
    TemplateSource source = TemplateSource::of(next, context_.account, name);
    if (pool != nullptr && pool->is_proven(source)) continue;
    const bool is_reconfigured =
        pool == nullptr ||
        source.command != TemplateSource::of(context_.config, context_.account, name).command;
    trials.push_back({name, std::move(source), is_reconfigured});
  }
  return trials;
}

void Pools::note_refusal(const Trials& trials) {
  refused_.clear();
  for (const Trial& trial : trials) {
    if (trial.fault) refused_[trial.profile] = "the last reload was refused, as " + *trial.fault;
  }
}

std::map<std::string, std::string> Pools::faults() const {
  std::map<std::string, std::string> faults = refused_;
  for (const Pool& pool : all()) {
    if (auto fault = pool.fault()) faults.emplace(pool.profile(), std::move(*fault));
  }
  return faults;
}

Pools::Supply Pools::supply(std::string_view profile, WorkerKind kind) const {
  Pool* pool = find(profile);
  if (pool == nullptr) return Supply::NoSuchProfile;
  if (pool->stock(kind).warm_count() > 0) return Supply::Warm;
  if (pool->trouble(kind)) return Supply::Down;
  return pool->templates().is_any_ready() ? Supply::Forking : Supply::Starting;
}

Clock::time_point Pools::renewed_at(std::string_view profile) const {
  const Pool* pool = find(profile);
  return pool == nullptr ? Clock::time_point::max() : pool->renewed_at();
}

bool Pools::is_any_down() const {
  return std::ranges::any_of(all(),
                             [](const Pool& pool) { return pool.warm_count() == 0 && pool.trouble(); });
}

void Pools::set_demand(const Demand& demand) {
  for (Pool& pool : all()) {
    for (const WorkerKind kind : {WorkerKind::SingleUse, WorkerKind::Rewindable}) {
      const auto wanted = demand.empty() ? demand.end() : demand.find({pool.profile(), kind});
      pool.set_demand(kind, wanted == demand.end() ? 0 : wanted->second);
    }
  }
}

Error Pools::trouble(std::string_view profile) const {
  if (const Pool* pool = find(profile))
    return {ErrorCode::Unavailable, text("No worker can start: {}.", pool->trouble().value_or(""))};
  return {.code = ErrorCode::NotFound,
          .message = text("There is no profile \"{}\".", profile),
          .hint = text("The profiles are {}.", join(std::views::keys(pools_), ", "))};
}

void Pools::renew_all(const std::function<void(const Result<>&)>& done) {
  struct Progress {
    // One more than the pools that are still at it, until all have begun.
    std::size_t pending = 1;
    Result<> result;
  };
  const auto step = [done, progress = std::make_shared<Progress>()](int change, const Result<>& result) {
    if (progress->result) progress->result = result;
    progress->pending += change;
    if (progress->pending == 0) done(progress->result);
  };
  for (Pool& pool : all()) {
    if (!pool.is_running()) continue;
    step(+1, {});
    pool.renew([step, name = pool.profile()](const Result<>& renewed) {
      step(-1, renewed.transform_error([&](const std::string& why) {
        return text("The profile \"{}\" was not renewed: {}.", name, why);
      }));
    });
  }
  step(-1, {});
}

Pool* Pools::find(std::string_view profile) const {
  const auto found = pools_.find(profile);
  return found == pools_.end() ? nullptr : found->second.get();
}

std::size_t Pools::warm_count() const {
  std::size_t count = 0;
  for (const Pool& pool : all()) count += pool.warm_count();
  return count;
}

}  // namespace sandboxd
