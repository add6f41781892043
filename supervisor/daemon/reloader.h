#pragma once

#include <deque>
#include <vector>

#include "supervisor/api/control.h"
#include "supervisor/daemon/live_config.h"
#include "supervisor/pool/pools.h"

namespace sandboxd {

// Reads the configuration again, and tries each profile that has changed before the change is in force. That
// takes time, so requests wait their turn.
class Reloader {
 public:
  using Done = Control::ConfigDone;

  // `on_reloaded` is called once a new configuration is in force.
  Reloader(const PoolContext& context, LiveConfig& config, Pools& pools, Callback on_reloaded);

  // A change that breaks a profile is refused, as INVALID_CONFIG. A profile that is broken under the old
  // configuration too does not hold the rest up: that is UNAVAILABLE, with the new one in force.
  void reload(Done done) { enqueue(Task::Reload, std::move(done)); }
  // The same trials, and nothing changes.
  void check(Done done) { enqueue(Task::Check, std::move(done)); }
  // Tries the operator's profiles that wait for their first job, so that a broken one is known before that.
  void survey() {
    enqueue(Task::Survey, [](const Control::ConfigResult&) {});
  }

 private:
  enum class Task : std::uint8_t { Reload, Check, Survey };
  struct Request {
    Task task;
    std::vector<Done> waiting;
  };

  void enqueue(Task task, Done done);
  void begin();
  Control::ConfigResult conclude(Task task, LiveConfig::Next next, Trials trials);
  void finish(const Control::ConfigResult& result);

  Logger& log_;
  LiveConfig& config_;
  Pools& pools_;
  Callback on_reloaded_;
  TrialRunner runner_;
  // The first is under way.
  std::deque<Request> requests_;
};

}  // namespace sandboxd
