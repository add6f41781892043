#include "supervisor/jobs/capacity.h"

#include <algorithm>

namespace sandboxd {
namespace {

// Each reserve is this part of the slots and of the memory. A pool with fewer slots keeps none back.
constexpr std::int64_t kReserveDivisor = 64;
// A budget that holds fewer ordinary jobs keeps no memory back, or too little would be left to work with.
constexpr std::int64_t kFewestJobsForReserves = 4;

std::int64_t needed_by(const Job& job) {
  const std::int64_t saved_bytes = job.reuse.key.empty() ? 0 : kRewindingBytes;
  return std::max(Capacity::reservation_for(job.limits.memory_mb) + saved_bytes, job.holding.bytes);
}

}  // namespace

std::int64_t Capacity::free_turns() const {
  return std::max<std::int64_t>(config_.pool.max_busy - computing_, 0);
}

std::int64_t Capacity::free_slots() const {
  return std::clamp<std::int64_t>(config_.pool.max_active - active_, 0, free_turns());
}

bool Capacity::has_slot_for(Presence presence) const {
  const std::int64_t slots = config_.pool.max_active;
  return active_ + std::to_underlying(presence) * (slots / kReserveDivisor) < slots;
}

std::int64_t Capacity::spare_bytes_after(const Job& job, Presence presence) const {
  const std::int64_t budget = config_.pool.memory_budget_bytes;
  const std::int64_t ordinary = reservation_for(config_.limits.memory_mb);
  const std::int64_t reserve =
      budget < kFewestJobsForReserves * ordinary ? 0 : std::max(ordinary, budget / kReserveDivisor);
  const std::int64_t kept_back = std::to_underlying(presence) * reserve;
  // So large a job began as its tenant's only one, and could never go on beside a later one otherwise.
  const bool needs_reserves =
      job.holding.phase != JobPhase::Queued && needed_by(job) > budget - kept_back - reserve;
  return budget - (needs_reserves ? 0 : kept_back) - (reserved_ - job.holding.bytes) - needed_by(job);
}

// A job that needs nothing more can always go on, even after a reload has lowered the budget.
bool Capacity::has_room_for(const Job& job, Presence presence) const {
  return needed_by(job) == job.holding.bytes || spare_bytes_after(job, presence) >= 0;
}

bool Capacity::will_have_room_for(const Job& job, Presence presence) const {
  return has_room_for(job, presence) || spare_bytes_after(job, presence) + reserved_for_computing_ >= 0;
}

void Capacity::start_turn(Job& job) {
  replace(job.holding, {JobPhase::Computing, needed_by(job)});
}

void Capacity::replace(Holding& holding, Holding next) {
  count(holding, -1);
  holding = next;
  count(holding, +1);
}

void Capacity::count(const Holding& holding, std::int64_t sign) {
  if (holding.phase == JobPhase::Queued) return;
  active_ += sign;
  reserved_ += sign * holding.bytes;
  if (holding.phase != JobPhase::Computing) return;
  computing_ += sign;
  reserved_for_computing_ += sign * holding.bytes;
}

}  // namespace sandboxd
