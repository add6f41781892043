#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "policy/network/address.h"

namespace sandboxd {

struct Origin {
  bool is_https = true;
  // A name in lower case, or an address as IpAddress::str writes it.
  std::string host;
  std::uint16_t port = 0;

  // A URL that has no path.
  static Result<Origin> parse(std::string_view written);

  // Where it leads without DNS: the host's own address, or loopback for `localhost`. Empty for other names.
  std::vector<IpAddress> fixed_addresses() const;
  std::string str() const;
  bool operator==(const Origin&) const = default;
};

// The one reading of a URL. It refuses whatever two parsers might read differently, and libcurl is given only
// what `str` writes. The guest has already resolved, encoded and normalised a script's URL.
struct Url {
  Origin origin;
  std::string path;
  // With its question mark, if there is one.
  std::string query;

  // The error is a predicate, such as "has no host". A fragment is dropped.
  static Result<Url> parse(std::string_view written);

  std::string str() const { return origin.str() + path + query; }
  bool operator==(const Url&) const = default;
};

}  // namespace sandboxd
