#pragma once

#include <functional>
#include <string>

#include "policy/config/config.h"
#include "supervisor/io/events.h"
#include "supervisor/pool/worker.h"

namespace sandboxd {

// Holds a worker between two jobs. It has run a script, so it may say nothing but that it has
// rewound, and is soon suspended.
class IdleWorker final : private WorkerListener {
 public:
  // Says what became of the worker, which is gone by then. It may destroy this.
  using OnLost = std::function<void(LogLevel, const std::string& what)>;

  IdleWorker(EventLoop& loop, OnLost on_lost);
  IdleWorker(const IdleWorker&) = delete;

  // `estimated_bytes` stands for what it holds until it has been measured.
  void keep(Lease worker, std::int64_t estimated_bytes);
  // For one that was kept just now. `on_ready` hears when it has rewound, and may destroy this.
  using OnReady = std::function<void(const ReadyPart&)>;
  void await_rewind(OnReady on_ready) { on_ready_ = std::move(on_ready); }
  // Empty if there is none.
  Lease take();
  void drop() { worker_.reset(); }
  // At once, so that held_bytes() is a measurement.
  void suspend();

  explicit operator bool() const { return static_cast<bool>(worker_); }
  const Worker* operator->() const { return worker_.get(); }
  std::int64_t held_bytes() const { return worker_ ? held_bytes_ : 0; }

 private:
  std::optional<std::int64_t> permit(const Frame& frame) const override;
  void on_frame(Frame frame) override;
  void on_broken_protocol(const std::string& what) override { lose(LogLevel::Error, "sent " + what); }
  void on_death(const Death& death) override { lose(LogLevel::Warning, death.exit.describe()); }

  void on_timer();
  void lose(LogLevel level, const std::string& what);

  OnLost on_lost_;
  // Set while the worker rewinds.
  OnReady on_ready_;
  Lease worker_;
  std::int64_t held_bytes_ = 0;
  bool is_suspended_ = false;
  Clock::time_point suspend_at_;
  Timer suspension_;
};

}  // namespace sandboxd
