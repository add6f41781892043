#pragma once

#include <memory>
#include <optional>
#include <string>

#include "supervisor/io/stream.h"
#include "supervisor/pool/death.h"
#include "supervisor/pool/frame_reader.h"

namespace sandboxd {

class Worker;

enum class WorkerState : std::uint8_t { Starting, Warm, Active, Idle, Ending };

std::string_view name_of(WorkerState state);

// Whoever has the use of a worker just now: its pool, a job, or a session between jobs.
class WorkerHolder {
 public:
  // The most text that such a frame may carry; nothing if it is out of phase.
  virtual std::optional<std::int64_t> permit(const Worker& worker, FrameKind kind) const = 0;
  virtual void on_frame(Worker& worker, Frame frame) = 0;
  // The worker has been killed for it, and on_death follows.
  virtual void on_broken_protocol(Worker& worker, const std::string& what) = 0;
  // Comes after every frame that the worker wrote. The worker must not be used after this call.
  virtual void on_death(Worker& worker, const Death& death) = 0;

 protected:
  ~WorkerHolder() = default;
};

// The supervisor's handle on one worker process, from before it is forked until it has been reaped.
class Worker {
 public:
  using OnGone = std::function<void(Worker&, const Death&)>;

  // `cgroup` is null where cgroups are not in force.
  Worker(EventLoop& loop, Children& children, Descriptor socket, std::unique_ptr<CgroupSlot> cgroup,
         OnGone on_gone);
  Worker(const Worker&) = delete;

  // One of these follows the request to the template.
  void adopt(pid_t pid);
  void never_forked();

  void hand_to(WorkerHolder& holder, WorkerState state);
  // The holder hears no more of it.
  void release();

  // The first cause stands.
  void kill(DeathCause cause);
  std::optional<DeathCause> killed_for() const { return killed_for_; }
  void suspend();
  void wake();

  void send(std::initializer_list<SharedText> pieces) { stream_.write(pieces); }
  std::size_t unsent_bytes() const { return stream_.unsent_bytes(); }
  void pause_reading() { stream_.pause_reading(); }
  void resume_reading() { stream_.resume_reading(); }

  // Sets the kernel's backstop, a little above what the worker allows itself.
  Result<> cap_memory(std::int64_t memory_mb, std::int64_t input_bytes);

  pid_t pid() const { return pid_; }
  WorkerState state() const { return state_; }
  std::optional<std::int64_t> cpu_us() const { return children_.cpu_us(pid_); }
  CgroupSlot* cgroup() const { return cgroup_.get(); }
  std::unique_ptr<CgroupSlot> take_cgroup() { return std::move(cgroup_); }

  // What it held before its job, most of it shared with the template.
  std::int64_t ready_rss_kb = 0;

 private:
  void on_bytes(std::string_view bytes);
  void on_end();
  void on_exit(const Exit& exit);

  Children& children_;
  std::unique_ptr<CgroupSlot> cgroup_;
  OnGone on_gone_;
  Stream stream_;
  FrameReader reader_;
  WorkerHolder* holder_ = nullptr;
  WorkerState state_ = WorkerState::Starting;
  pid_t pid_ = 0;
  std::optional<DeathCause> killed_for_;
  bool is_suspended_ = false;
  bool is_garbled_ = false;
  bool is_gone_ = false;
};

}  // namespace sandboxd
