#include "supervisor/daemon/reloader.h"

#include <algorithm>

#include "base/strings.h"

namespace sandboxd {
namespace {

std::unexpected<Error> invalid_config(std::string reason) {
  return std::unexpected(Error{ErrorCode::InvalidConfig, std::move(reason)});
}

// Empty if there are none.
std::string describe_faults(const Trials& trials) {
  std::vector<std::string> faults;
  for (const Trial& trial : trials) {
    if (trial.fault) faults.push_back(text("the profile \"{}\" is broken: {}", trial.profile, *trial.fault));
  }
  return join(faults, "; ");
}

}  // namespace

Reloader::Reloader(const PoolContext& context, LiveConfig& config, Pools& pools, Callback on_reloaded)
    : log_(context.log),
      config_(config),
      pools_(pools),
      on_reloaded_(std::move(on_reloaded)),
      runner_(context) {}

void Reloader::enqueue(Task task, Done done) {
  // One that has not begun will read the same file.
  if (requests_.size() < 2 || requests_.back().task != task) requests_.push_back({task});
  requests_.back().waiting.push_back(std::move(done));
  if (requests_.size() == 1) begin();
}

void Reloader::begin() {
  const Task task = requests_.front().task;
  auto next = task == Task::Survey ? LiveConfig::Next{config_.current()} : config_.read();
  if (!next) return finish(invalid_config(next.error()));
  Trials trials = pools_.trials_for(next->config);
  if (task == Task::Survey)
    std::erase_if(trials, [this](const Trial& trial) { return pools_.find(trial.profile)->is_running(); });
  runner_.run(std::move(trials), std::chrono::milliseconds(next->config.pool.start_timeout_ms),
              [this, task, tried = *next](Trials done) { finish(conclude(task, tried, std::move(done))); });
}

Control::ConfigResult Reloader::conclude(Task task, LiveConfig::Next next, Trials trials) {
  const std::string faults = describe_faults(trials);
  if (task == Task::Survey) {
    for (const Trial& trial : trials) pools_.find(trial.profile)->note(trial);
    if (!faults.empty()) log_.error(faults);
  }
  if (task != Task::Reload) {
    if (!faults.empty()) return invalid_config(faults);
    return next.need_restart;
  }

  if (std::ranges::any_of(trials, [](const Trial& trial) { return trial.fault && trial.is_reconfigured; })) {
    pools_.note_refusal(trials);
    return invalid_config(faults);
  }
  if (const Result<> applied = config_.apply(std::move(next.config)); !applied)
    return invalid_config(applied.error());
  pools_.follow_config(std::move(trials));
  on_reloaded_();
  if (!faults.empty()) return std::unexpected(Error{ErrorCode::Unavailable, faults});
  return next.need_restart;
}

void Reloader::finish(const Control::ConfigResult& result) {
  // It stays first while it is answered, so that a request made by an answer only joins the queue.
  for (const Done& done : requests_.front().waiting) done(result);
  requests_.pop_front();
  if (!requests_.empty()) begin();
}

}  // namespace sandboxd
