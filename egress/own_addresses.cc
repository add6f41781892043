#include "egress/own_addresses.h"

#include <ifaddrs.h>

namespace sandboxd::egress {
namespace {

Result<std::vector<IpAddress>> list_own_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0)
    return system_failure("cannot list the host's addresses, which takes AF_NETLINK");
  std::vector<IpAddress> addresses;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (const auto address = IpAddress::of(entry->ifa_addr)) addresses.push_back(*address);
  }
  ::freeifaddrs(first);
  return addresses;
}

}  // namespace

const Result<std::vector<IpAddress>>& OwnAddresses::current() {
  if (const auto now = Clock::now(); now >= good_until_ || !addresses_) {
    addresses_ = list_own_addresses();
    good_until_ = now + std::chrono::seconds(1);
  }
  return addresses_;
}

}  // namespace sandboxd::egress
