#pragma once

#include <vector>

#include "egress/poller.h"
#include "policy/network/address.h"

namespace sandboxd::egress {

// The addresses of this host's interfaces, as they were at most a second ago.
class OwnAddresses {
 public:
  const Result<std::vector<IpAddress>>& current();

 private:
  Result<std::vector<IpAddress>> addresses_;
  Clock::time_point good_until_;
};

}  // namespace sandboxd::egress
