#include "supervisor/workspace/disk_queue.h"

#include <utility>

namespace sandboxd {

void DiskQueue::add(Entry& entry, const DiskUser& user) {
  entry.user_ = &users_.member(user.caller, user.caller_rules);
  entry.tenant_ = &entry.user_->tenants.member(user.tenant, user.tenant_rules);
  ++entry.user_->active;
  ++entry.tenant_->active;
  entry.tenant_->waiting.push_back(&entry);
  count_wanting(entry, 1);
}

DiskQueue::Entry* DiskQueue::next(bool may_begin) const {
  if (running_ == kTurns) return nullptr;
  for (const User* user : users_.backlog()) {
    for (const Tenant* tenant : user->tenants.backlog()) {
      if (tenant->waiting.empty() || (running_ == kTurns - 1 && tenant->running > 0)) continue;
      if (may_begin && begun_ < kMostBegun && user->begun < kMostBegunOfCaller &&
          tenant->begun < kMostBegunOfTenant)
        return tenant->waiting.front();
      if (tenant->begun > tenant->running) return *std::ranges::find_if(tenant->waiting, &Entry::has_begun);
    }
  }
  return nullptr;
}

void DiskQueue::start_turn(Entry& entry) {
  User& user = *entry.user_;
  Tenant& tenant = *entry.tenant_;
  tenant.waiting.erase(std::ranges::find(tenant.waiting, &entry));
  entry.user_advance_ms_ = users_.start(user);
  entry.tenant_advance_ms_ = user.tenants.start(tenant);
  ++running_;
  if (!std::exchange(entry.has_begun_, true)) count_begun(entry, 1);
  if (const Tenant* before = std::exchange(last_served_, &tenant); before != nullptr && before != &tenant)
    ++handovers_;
}

void DiskQueue::pause(Entry& entry, double turn_ms) {
  end_turn(entry, turn_ms);
  entry.tenant_->waiting.push_back(&entry);
}

void DiskQueue::remove(Entry& entry, double turn_ms) {
  count_wanting(entry, -1);
  end_turn(entry, turn_ms);
  count_begun(entry, -1);
  --entry.user_->active;
  --entry.tenant_->active;
}

// A task counts through its turns too. If its tenant left the backlog for each, it would lose what it is
// owed.
void DiskQueue::count_wanting(const Entry& entry, int change) {
  users_.add_runnable(*entry.user_, change);
  entry.user_->tenants.add_runnable(*entry.tenant_, change);
}

void DiskQueue::end_turn(Entry& entry, double turn_ms) {
  users_.end(*entry.user_, entry.user_advance_ms_, turn_ms);
  entry.user_->tenants.end(*entry.tenant_, entry.tenant_advance_ms_, turn_ms);
  --running_;
}

void DiskQueue::count_begun(const Entry& entry, int change) {
  begun_ += change;
  entry.user_->begun += change;
  entry.tenant_->begun += change;
}

}  // namespace sandboxd
