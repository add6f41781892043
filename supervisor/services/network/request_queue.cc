#include "supervisor/services/network/request_queue.h"

#include <tuple>

namespace sandboxd {

void RequestQueue::push(const Party& party, std::uint64_t request) {
  tenants_[party].queued.insert(request);
  ++queued_;
}

std::optional<std::uint64_t> RequestQueue::admit(std::int64_t places) {
  constexpr std::int64_t kCallerFactor = 3;
  if (queued_ == 0) return std::nullopt;
  const std::int64_t free = places - open_;
  auto best = tenants_.end();
  std::tuple<std::int64_t, std::int64_t, std::uint64_t> best_rank;
  for (auto entry = tenants_.begin(); entry != tenants_.end(); ++entry) {
    const auto& [party, tenant] = *entry;
    if (tenant.queued.empty() || tenant.open >= free) continue;
    const auto caller = open_by_caller_.find(party.caller);
    const std::int64_t of_caller = caller == open_by_caller_.end() ? 0 : caller->second;
    const std::tuple rank{of_caller, tenant.open, *tenant.queued.begin()};
    if (of_caller >= kCallerFactor * free || (best != tenants_.end() && best_rank < rank)) continue;
    best = entry;
    best_rank = rank;
  }
  if (best == tenants_.end()) return std::nullopt;
  auto& [party, tenant] = *best;
  ++tenant.open;
  ++open_by_caller_[party.caller];
  ++open_;
  --queued_;
  return tenant.queued.extract(tenant.queued.begin()).value();
}

void RequestQueue::remove(const Party& party, std::uint64_t request) {
  Tenant& tenant = tenants_.at(party);
  if (tenant.queued.erase(request) > 0) {
    --queued_;
  } else {
    --tenant.open;
    --open_;
    if (--open_by_caller_[party.caller] == 0) open_by_caller_.erase(party.caller);
  }
  if (tenant.open == 0 && tenant.queued.empty()) tenants_.erase(party);
}

}  // namespace sandboxd
