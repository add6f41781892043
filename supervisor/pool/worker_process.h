#pragma once

#include "supervisor/io/stream.h"
#include "supervisor/pool/worker.h"

namespace sandboxd {

// One worker process, from before it is forked until it has been reaped.
class WorkerProcess final : public Worker {
 public:
  class Registry {
   public:
    virtual void on_retired(WorkerProcess& worker) = 0;
    virtual void on_gone(WorkerProcess& worker, const Death& death) = 0;

   protected:
    ~Registry() = default;
  };

  // `cgroup` is null where cgroups are not in force.
  WorkerProcess(EventLoop& loop, Children& children, Registry& registry, Descriptor socket,
                std::unique_ptr<CgroupSlot> cgroup);
  WorkerProcess(const WorkerProcess&) = delete;

  // One of these follows the request to the template.
  void adopt(pid_t pid);
  void never_forked();

  std::uint32_t begin_job() override;
  void send(std::initializer_list<SharedText> pieces) override;
  std::uint64_t sent_bytes() const override { return sent_bytes_; }
  std::size_t unsent_bytes() const override { return stream_.unsent_bytes(); }
  void set_reading(bool is_reading) override {
    is_reading ? stream_.resume_reading() : stream_.pause_reading();
  }

  void kill(DeathCause cause) override;
  void set_suspended(bool is_suspended) override;
  std::optional<std::int64_t> park() override;
  void unpark() override;
  Result<> cap_memory(std::int64_t memory_mb, std::int64_t more_bytes) override;

  pid_t pid() const override { return pid_; }
  std::optional<std::int64_t> cpu_us() const override {
    return is_gone_ ? std::nullopt : children_.cpu_us(pid_);
  }
  bool is_sleeping() const override { return !is_gone_ && children_.is_sleeping(pid_); }
  std::optional<std::int64_t> held_bytes() const override;
  std::int64_t ready_rss_kb() const override { return ready_rss_kb_; }

  WorkerState state() const { return state_; }
  std::optional<DeathCause> killed_for() const { return killed_for_; }
  CgroupSlot* cgroup() const { return cgroup_.get(); }
  std::unique_ptr<CgroupSlot> take_cgroup() { return std::move(cgroup_); }

 private:
  void set_listener(WorkerListener* listener, WorkerState state) override;
  void retire() override;

  void send_signal(int signal) const;
  void on_bytes(std::string_view bytes);
  void on_end();
  void on_exit(const Exit& exit);

  Children& children_;
  Registry& registry_;
  std::unique_ptr<CgroupSlot> cgroup_;
  Stream stream_;
  FrameReader reader_;
  WorkerListener* listener_ = nullptr;
  WorkerState state_ = WorkerState::Starting;
  pid_t pid_ = 0;
  std::uint32_t job_ = 0;
  std::uint64_t sent_bytes_ = 0;
  std::int64_t ready_rss_kb_ = 0;
  std::optional<DeathCause> killed_for_;
  std::optional<int> forbidden_syscall_;
  std::int64_t memory_cap_ = 0;
  bool is_parked_ = false;
  bool is_suspended_ = false;
  bool is_garbled_ = false;
  bool is_gone_ = false;
};

}  // namespace sandboxd
