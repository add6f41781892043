#include "supervisor/jobs/capacity.h"

#include <algorithm>

namespace sandboxd {

std::int64_t Capacity::free_slots() const {
  return std::max<std::int64_t>(
      std::min(limits_.max_active - active_, limits_.max_busy - (active_ - waiting_)), 0);
}

bool Capacity::will_have_room_for(std::int64_t promise) const {
  return promised_to_waiting_ + promise <= limits_.memory_budget_bytes;
}

void Capacity::start(std::int64_t promise) {
  ++active_;
  promised_ += promise;
}

void Capacity::set_waiting(std::int64_t promise, bool is_waiting) {
  waiting_ += is_waiting ? 1 : -1;
  promised_to_waiting_ += is_waiting ? promise : -promise;
}

void Capacity::end(std::int64_t promise, bool was_waiting) {
  if (was_waiting) set_waiting(promise, false);
  --active_;
  promised_ -= promise;
}

}  // namespace sandboxd
