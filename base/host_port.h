#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace sandboxd {

struct HostPort {
  // A name or an address, without brackets.
  std::string host;
  std::uint16_t port = 0;
};

// From text such as "127.0.0.1:8080", "[::1]:0" or "localhost:8080". The host is never implied, so that
// nobody listens on every interface by accident.
Result<HostPort> parse_host_port(std::string_view address);

}  // namespace sandboxd
