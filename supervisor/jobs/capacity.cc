#include "supervisor/jobs/capacity.h"

#include <algorithm>

namespace sandboxd {

std::int64_t Capacity::free_slots() const {
  return std::max<std::int64_t>(
      std::min(limits_.max_active - active_, limits_.max_busy - (active_ - waiting_)), 0);
}

bool Capacity::will_have_room_for(std::int64_t reservation) const {
  return reserved_for_waiting_ + reservation <= limits_.memory_budget_bytes;
}

void Capacity::start(std::int64_t reservation) {
  ++active_;
  reserved_ += reservation;
}

void Capacity::set_waiting(std::int64_t reservation, bool is_waiting) {
  waiting_ += is_waiting ? 1 : -1;
  reserved_for_waiting_ += is_waiting ? reservation : -reservation;
}

void Capacity::end(std::int64_t reservation, bool was_waiting) {
  if (was_waiting) set_waiting(reservation, false);
  --active_;
  reserved_ -= reservation;
}

}  // namespace sandboxd
