#pragma once

#include <cstdint>

#include "policy/config/config.h"
#include "supervisor/jobs/job.h"

namespace sandboxd {

// Counts what jobs hold against the pool's three limits: slots, turns and memory.
//
// A job that may run holds a reservation for all that it could come to use. One that is parked or preempted
// holds what it was measured at, and needs the whole reservation again for its next turn. That cannot
// deadlock: the job that was parked last left room for its own return.
class Capacity {
 public:
  // `config` is read on each call, so a reload takes effect at once.
  explicit Capacity(const Config& config) : config_(config) {}

  // What a worker with this `memoryMb` may come to use.
  static std::int64_t reservation_for(std::int64_t memory_mb) {
    return (memory_mb + kMemoryHeadroomMb) * kMiB;
  }

  std::int64_t free_turns() const;
  // How many new jobs could start, memory aside.
  std::int64_t free_slots() const;

  // The last slots and the last memory are kept for those who have none: see Presence.
  bool has_slot_for(Presence presence) const;
  bool has_room_for(const Job& job, Presence presence) const;
  // Whether there will be room once the turns that have begun are over. A job that waits may do so for an
  // hour.
  bool will_have_room_for(const Job& job, Presence presence) const;

  void start_turn(Job& job);
  // It goes on holding its memory.
  void set_phase(Job& job, JobPhase phase) { replace(job.holding, {phase, job.holding.bytes}); }
  void set_parked(Job& job, std::int64_t bytes) { replace(job.holding, {job.holding.phase, bytes}); }
  void release(Job& job) { replace(job.holding, {}); }

  std::int64_t active() const { return active_; }
  std::int64_t waiting() const { return active_ - computing_; }
  std::int64_t reserved_bytes() const { return reserved_; }

 private:
  std::int64_t spare_bytes_after(const Job& job, Presence presence) const;
  void replace(Holding& holding, Holding next);
  void count(const Holding& holding, std::int64_t sign);

  const Config& config_;
  std::int64_t active_ = 0;
  std::int64_t computing_ = 0;
  std::int64_t reserved_ = 0;
  std::int64_t reserved_for_computing_ = 0;
};

}  // namespace sandboxd
