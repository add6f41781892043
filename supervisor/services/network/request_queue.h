#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace sandboxd {

// Shares the broker's places between tenants. A request may be open for as long as its job runs, so places
// are kept free rather than taken back: a tenant may have as many as it leaves free, and a caller three times
// that.
class RequestQueue {
 public:
  struct Party {
    std::string caller;
    std::string tenant;

    auto operator<=>(const Party&) const = default;
  };

  // Numbers rise, and a tenant's requests start in their order.
  void push(const Party& party, std::uint64_t request);
  // The request that may start now, which then counts as open. Those with the fewest open go first.
  std::optional<std::uint64_t> admit(std::int64_t places);
  // For one that is queued or open.
  void remove(const Party& party, std::uint64_t request);

  std::int64_t open() const { return open_; }
  std::int64_t queued() const { return queued_; }

 private:
  struct Tenant {
    std::int64_t open = 0;
    std::set<std::uint64_t> queued;
  };

  std::map<Party, Tenant> tenants_;
  // Only callers who have some.
  std::map<std::string, std::int64_t> open_by_caller_;
  std::int64_t open_ = 0;
  std::int64_t queued_ = 0;
};

}  // namespace sandboxd
