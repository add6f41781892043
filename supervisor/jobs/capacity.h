#pragma once

#include <cstdint>

#include "policy/config/config.h"

namespace sandboxd {

// Counts what running jobs hold against the pool's limits.
class Capacity {
 public:
  // `limits` is read on each call, so a reload takes effect at once.
  explicit Capacity(const Config::Pool& limits) : limits_(limits) {}

  // What a worker with this `memoryMb` may come to use.
  static std::int64_t reservation_for(std::int64_t memory_mb) {
    return (memory_mb + kMemoryHeadroomMb) * kMiB;
  }

  std::int64_t free_slots() const;
  bool has_room_for(std::int64_t reservation) const {
    return reserved_ + reservation <= limits_.memory_budget_bytes;
  }
  // Whether there will be room once the jobs that compute have ended. Those that wait may do so for an hour.
  bool will_have_room_for(std::int64_t reservation) const;

  void start(std::int64_t reservation);
  void set_waiting(std::int64_t reservation, bool is_waiting);
  void end(std::int64_t reservation, bool was_waiting);

  std::int64_t active() const { return active_; }
  std::int64_t waiting() const { return waiting_; }
  std::int64_t reserved_bytes() const { return reserved_; }

 private:
  const Config::Pool& limits_;
  std::int64_t active_ = 0;
  std::int64_t waiting_ = 0;
  std::int64_t reserved_ = 0;
  std::int64_t reserved_for_waiting_ = 0;
};

}  // namespace sandboxd
