#include "base/host_port.h"

#include <utility>

#include "base/strings.h"

namespace sandboxd {

Result<HostPort> parse_host_port(std::string_view address) {
  const auto colon = address.rfind(':');
  std::string_view host = address.substr(0, colon);
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = host.substr(1, host.size() - 2);
  const auto port = colon == std::string_view::npos ? std::nullopt : parse_integer(address.substr(colon + 1));
  if (!port || host.empty() ||
      host.find_first_of(has_brackets ? "[]/ " : "[]/ :") != std::string_view::npos) {
    return failure("\"{}\" is not HOST:PORT, such as 127.0.0.1:8080, [::1]:8080 or 0.0.0.0:8080",
                   printable(address));
  }
  if (!std::in_range<std::uint16_t>(*port)) return failure("the port {} is not from 0 to 65535", *port);
  return HostPort{std::string(host), static_cast<std::uint16_t>(*port)};
}

}  // namespace sandboxd
