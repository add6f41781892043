#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "supervisor/io/shared_text.h"
#include "supervisor/pool/death.h"
#include "supervisor/pool/frame_reader.h"

namespace sandboxd {

enum class WorkerKind : std::uint8_t { SingleUse, Rewindable };

enum class WorkerState : std::uint8_t { Starting, Warm, Active, Idle, Ending };

inline std::string_view name_of(WorkerState state) {
  constexpr auto kNames = std::to_array<std::string_view>({"starting", "warm", "active", "idle", "ending"});
  return kNames[std::to_underlying(state)];
}

// Hears from a worker, for whoever has its lease: its pool, a job, or a session between jobs. The lease may
// be moved or dropped from inside any of these calls.
class WorkerListener {
 public:
  // The most text that the frame may carry; nothing if it is out of phase. Its text has not come yet.
  virtual std::optional<std::int64_t> permit(const Frame& frame) const = 0;
  // More of a long frame has come. Work on its text can be done now, in slices that do not stall the loop.
  virtual void on_partial_frame(const Frame& /*frame*/) {}
  virtual void on_frame(Frame frame) = 0;
  // The worker has been killed for it, and on_death follows.
  virtual void on_broken_protocol(const std::string& what) = 0;
  // Comes after every frame that the worker wrote.
  virtual void on_death(const Death& death) = 0;

 protected:
  ~WorkerListener() = default;
};

// What the holder of a lease can do with its worker. Once the worker has died, each call does nothing.
class Worker {
 public:
  virtual ~Worker() = default;

  // Gives the number that the frames of the next job carry, both ways. Any other breaks the protocol.
  virtual std::uint32_t begin_job() = 0;
  virtual void send(std::initializer_list<SharedText> pieces) = 0;
  // Since its last job began.
  virtual std::uint64_t sent_bytes() const = 0;
  virtual std::size_t unsent_bytes() const = 0;
  virtual void set_reading(bool is_reading) = 0;

  // The first cause stands.
  virtual void kill(DeathCause cause) = 0;
  virtual void set_suspended(bool is_suspended) = 0;
  // Sets the kernel's backstop, a little above what the worker allows itself.
  virtual Result<> cap_memory(std::int64_t memory_mb, std::int64_t more_bytes) = 0;
  // For a worker that is asleep: lowers that cap to what it holds now, and gives held_bytes().
  virtual std::optional<std::int64_t> park() = 0;
  // Does nothing unless it is parked.
  virtual void unpark() = 0;

  // Zero until it has been forked.
  virtual pid_t pid() const = 0;
  virtual std::optional<std::int64_t> cpu_us() const = 0;
  // As Children::is_sleeping.
  virtual bool is_sleeping() const = 0;
  // Its memory beyond what it shares with the template. Nothing where the kernel does not tell.
  virtual std::optional<std::int64_t> held_bytes() const = 0;
  // What it held before its first job, most of it shared with the template.
  virtual std::int64_t ready_rss_kb() const = 0;

 private:
  friend class Lease;

  // Null for none.
  virtual void set_listener(WorkerListener* listener, WorkerState state) = 0;
  virtual void retire() = 0;
};

// The sole right to use a worker. Dropping it ends the worker. Moving it detaches the listener, so a worker
// can never call a former holder.
class Lease {
 public:
  Lease() = default;
  explicit Lease(std::shared_ptr<Worker> worker) : worker_(std::move(worker)) {}
  Lease(Lease&& other) noexcept : worker_(other.detach()) {}
  Lease& operator=(Lease&& other) noexcept {
    if (const auto dropped = std::exchange(worker_, other.detach())) {
      dropped->set_listener(nullptr, WorkerState::Ending);
      dropped->retire();
    }
    return *this;
  }
  ~Lease() { reset(); }

  // `listener` must own this lease. The new holder calls this before the loop's next turn.
  void listen(WorkerListener& listener, WorkerState state) { worker_->set_listener(&listener, state); }
  void reset() {
    if (const auto dropped = detach()) dropped->retire();
  }

  explicit operator bool() const { return worker_ != nullptr; }
  Worker* get() const { return worker_.get(); }
  Worker* operator->() const { return worker_.get(); }

 private:
  std::shared_ptr<Worker> detach() {
    if (worker_) worker_->set_listener(nullptr, WorkerState::Ending);
    return std::move(worker_);
  }

  std::shared_ptr<Worker> worker_;
};

}  // namespace sandboxd
