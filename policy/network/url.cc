#include "policy/network/url.h"

#include <algorithm>

#include "base/strings.h"

namespace sandboxd {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::uint16_t default_port(bool is_https) {
  return is_https ? 443 : 80;
}

bool consists_of(std::string_view written, std::string_view letters) {
  return written.find_first_not_of(letters) == std::string_view::npos;
}

Result<std::string> parse_host(std::string_view written) {
  constexpr std::size_t kLongestName = 253;
  constexpr std::size_t kLongestLabel = 63;
  if (written.empty()) return failure("has no host");
  const bool has_brackets = written.starts_with('[') && written.ends_with(']');
  const auto address = IpAddress::parse(has_brackets ? written.substr(1, written.size() - 2) : written);
  if (address && has_brackets == written.contains(':')) return address->str();

  std::string name = lower_case(written);
  const auto labels = split(name, ".");
  if (!consists_of(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") || name.size() > kLongestName ||
      join(labels, ".") != name ||
      std::ranges::any_of(labels, [](std::string_view label) { return label.size() > kLongestLabel; }))
    return failure("has a host that is neither a name nor an address");
  // Resolvers read 2130706433, 0x7f.1 and 0177.0.0.1 as addresses.
  if (consists_of(labels.back(), kDigits) || labels.back().starts_with("0x"))
    return failure("has an address that is not four decimal numbers");
  return name;
}

Result<Origin> parse_authority(bool is_https, std::string_view authority) {
  if (authority.contains('@')) return failure("has a user name or a password");
  std::int64_t port = default_port(is_https);
  if (const auto colon = authority.rfind(':'); colon != std::string_view::npos && !authority.ends_with(']')) {
    const std::string_view digits = authority.substr(colon + 1);
    port = consists_of(digits, kDigits) ? parse_integer(digits).value_or(0) : 0;
    authority = authority.substr(0, colon);
  }
  if (port < 1 || port > UINT16_MAX) return failure("has a port that is not from 1 to 65535");
  auto host = parse_host(authority);
  RETURN_IF_FAILED(host);
  return Origin{is_https, std::move(*host), static_cast<std::uint16_t>(port)};
}

}  // namespace

Result<Origin> Origin::parse(std::string_view written) {
  const auto url = Url::parse(written);
  if (!url) return failure("\"{}\" {}", written.contains('@') ? "..." : printable(written), url.error());
  if (url->path != "/" || !url->query.empty() || written.contains('#'))
    return failure("\"{}\" is more than an origin: write {}", written, url->origin.str());
  return url->origin;
}

std::vector<IpAddress> Origin::fixed_addresses() const {
  if (const auto address = IpAddress::parse(host)) return {*address};
  if (host != "localhost" && !host.ends_with(".localhost")) return {};
  return {IpAddress::parse("127.0.0.1").value_or(IpAddress()), IpAddress::parse("::1").value_or(IpAddress())};
}

std::string Origin::str() const {
  return text("{}://{}{}", is_https ? "https" : "http", host.contains(':') ? '[' + host + ']' : host,
              port == default_port(is_https) ? "" : text(":{}", port));
}

Result<Url> Url::parse(std::string_view written) {
  if (!std::ranges::all_of(written, [](char letter) { return letter > ' ' && letter <= '~'; }))
    return failure("has a space or a character outside ASCII, which must be in Punycode or percent-encoded");
  const std::size_t scheme_end = written.find("://");
  const std::string scheme = lower_case(written.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https"))
    return failure("does not start with http:// or https://");
  std::string_view rest = written.substr(0, written.find('#')).substr(scheme_end + 3);
  const auto take_until = [&](std::string_view ends) {
    const std::string_view taken = rest.substr(0, rest.find_first_of(ends));
    rest.remove_prefix(taken.size());
    return taken;
  };
  auto origin = parse_authority(scheme == "https", take_until("/?"));
  RETURN_IF_FAILED(origin);
  const std::string_view path = take_until("?");
  if (path.contains('\\')) return failure("has a backslash in its path");
  return Url{std::move(*origin), std::string(path.empty() ? "/" : path), std::string(rest)};
}

}  // namespace sandboxd
