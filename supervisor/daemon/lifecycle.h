#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "supervisor/daemon/reloader.h"
#include "supervisor/daemon/systemd.h"
#include "supervisor/jobs/scheduler.h"
#include "supervisor/pool/pools.h"

namespace sandboxd {

enum class Audience : std::uint8_t {
  Anyone,
  // The program that started it: it says "ready" on stdout, and ends when its stdin does.
  Parent,
};

// A way in for clients.
struct Frontend {
  // The pool is warm.
  Callback open;
  // The daemon is going to exit. Jobs may still be running.
  Callback on_stopping;
  // Called again and again once the last job has ended, for a few seconds at most. Says whether every client
  // has its answers.
  std::function<bool()> finish;
};

// Takes the daemon from its start, through serving, reloading and draining, to its end.
class Lifecycle {
 public:
  Lifecycle(const PoolContext& context, LiveConfig& config, Pools& pools, Scheduler& scheduler,
            Audience audience);

  void add(Frontend frontend) { frontends_.push_back(std::move(frontend)); }

  // Runs the loop, and gives the exit status.
  int run();

  void on_pool_change();
  void on_outcome();

  // As Reloader's. A reload is also told to the log and to systemd.
  void reload(Reloader::Done done);
  void check_config(Reloader::Done done) { reloader_.check(std::move(done)); }

  // Refuses new jobs and keeps running. `done` is told whether the last job ended before resume() was called.
  void drain(std::function<void(bool)> done);
  // False if the daemon is stopping.
  bool resume();
  bool is_draining() const { return phase_ > Phase::Serving; }

 private:
  enum class Phase : std::uint8_t { Starting, Serving, Drained, Stopping, Finishing };

  void serve();
  bool is_serving() const { return phase_ == Phase::Serving || phase_ == Phase::Drained; }
  void on_stop_signal();
  void on_grace_spent();
  void read_from_parent();
  void report_drained(bool is_idle);
  void exit_when_finished();

  EventLoop& loop_;
  LiveConfig& config_;
  Logger& log_;
  Pools& pools_;
  Scheduler& scheduler_;
  Audience audience_;
  Reloader reloader_;
  ServiceManager service_manager_;
  std::vector<Frontend> frontends_;
  std::vector<std::function<void(bool)>> awaiting_drain_;
  Phase phase_ = Phase::Starting;
  int exit_status_ = 0;
  SignalWatch stop_signals_;
  SignalWatch reload_signal_;
  std::optional<ReadWatch> parent_watch_;
  Timer grace_;
  Timer finish_check_;
};

// Holds back the signals that Lifecycle handles until it exists: one would leave the socket and cgroups
// behind.
void defer_lifecycle_signals();

}  // namespace sandboxd
