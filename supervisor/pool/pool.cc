#include "supervisor/pool/pool.h"

#include "policy/config/added_profiles.h"

namespace sandboxd {

Pool::Pool(const PoolContext& context, std::string profile, const Callback& on_change)
    : config_(context.config),
      profile_(std::move(profile)),
      on_change_(on_change),
      templates_(context, profile_, {[this] { on_new_template(); }, on_change}),
      single_use_(context, profile_, WorkerKind::SingleUse, templates_, on_change),
      rewindable_(context, profile_, WorkerKind::Rewindable, templates_, on_change) {}

void Pool::start() {
  if (!is_running()) templates_.first().renew();
}

void Pool::when_started(Keeper::Done done) {
  start();
  templates_.first().when_started(std::move(done));
}

void Pool::note(const Trial& trial) {
  failed_trial_ = trial.fault;
  if (!trial.fault && !is_running()) proven_ = trial.source;
}

std::optional<std::string> Pool::fault() const {
  if (failed_trial_) return failed_trial_;
  if (start_trouble()) return start_trouble();
  if (!is_running() && is_as_built_in(config_.profiles, profile_)) return std::nullopt;
  return find_unreadable_file(config_, profile_);
}

void Pool::follow_config(Trial* trial) {
  renewed_at_ = Clock::now();
  failed_trial_.reset();
  if (trial != nullptr) note(*trial);
  if (is_running() || profile_ == kDefaultProfile || config_.profiles.at(profile_).warm > 0) {
    if (trial != nullptr && trial->process) templates_.first().adopt(std::move(trial->process));
    templates_.first().follow_config();
  }
  single_use_.follow_config();
  rewindable_.follow_config();
}

void Pool::set_demand(WorkerKind kind, std::size_t jobs) {
  if (jobs > 0) start();
  stock(kind).set_demand(jobs);
}

std::optional<std::string> Pool::trouble(WorkerKind kind) const {
  if (!templates_.is_any_ready()) return start_trouble();
  return (kind == WorkerKind::SingleUse ? single_use_ : rewindable_).trouble();
}

void Pool::on_new_template() {
  const auto& process = static_cast<TemplateProcess&>(*templates_.first().ready());
  facts_ = process.facts();
  proven_ = process.source();
  failed_trial_.reset();
  renewed_at_ = Clock::now();
  single_use_.restock();
  rewindable_.restock();
  on_change_();
}

}  // namespace sandboxd
