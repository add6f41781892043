#include "policy/network/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/strings.h"

namespace sandboxd {
namespace {

constexpr int kAddressBits = 128;
constexpr std::size_t kV4Offset = 12;
constexpr int kV4PrefixBits = 8 * kV4Offset;

IpAddress from_v4(const void* four_bytes) {
  IpAddress address{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF}};
  std::memcpy(&address.bytes[kV4Offset], four_bytes, 4);
  return address;
}

IpAddress first_bits_of(IpAddress address, int bits) {
  for (std::uint8_t& byte : address.bytes) {
    byte &= static_cast<std::uint8_t>(0xFF00 >> std::clamp(bits, 0, 8));
    bits -= 8;
  }
  return address;
}

constexpr std::string_view kMetadata = "a cloud's metadata address";

// From IANA's registries of special-purpose addresses. The first row that matches names an address.
constexpr auto kSpecialUses = std::to_array<std::pair<std::string_view, std::string_view>>({
    // Most clouds; AWS's containers, and its IPv6; Google's IPv6; Azure's, in a public range; Alibaba;
    // Oracle.
    {"169.254.169.254 169.254.170.2 169.254.170.23 fd00:ec2::254 fd00:ec2::23 fd20:ce::254 168.63.129.16 "
     "100.100.100.200 192.0.0.192",
     kMetadata},
    {"127.0.0.0/8 ::1", "a loopback address"},
    {"0.0.0.0/8 ::", "an unspecified address"},
    {"10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7", "a private address"},
    {"100.64.0.0/10", "a shared address"},
    {"169.254.0.0/16 fe80::/10", "a link-local address"},
    {"224.0.0.0/4 ff00::/8", "a multicast address"},
    // IPv4-compatible, local NAT64, Teredo and 6to4.
    {"::/96 64:ff9b:1::/48 2001::/32 2002::/16", "an IPv4 address inside IPv6"},
    {"192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 "
     "2001::/23 2001:db8::/32 3fff::/20 ::/3 4000::/2 8000::/1",
     "a reserved address"},
});

std::optional<std::string_view> special_use_of(const IpAddress& address) {
  static const auto ranges = [] {
    std::vector<std::pair<IpRange, std::string_view>> all;
    for (const auto& [list, use] : kSpecialUses) {
      for (const std::string_view range : split(list, " "))
        all.emplace_back(IpRange::parse(range).value(), use);
    }
    return all;
  }();
  for (const auto& [range, use] : ranges) {
    if (range.contains(address)) return use;
  }
  return std::nullopt;
}

// A host with only IPv6 reaches every IPv4 server through this prefix, so the address inside is what counts.
IpAddress behind_nat64(const IpAddress& address) {
  constexpr IpRange kNat64{{{0, 0x64, 0xFF, 0x9B}}, kV4PrefixBits};
  return kNat64.contains(address) ? from_v4(&address.bytes[kV4Offset]) : address;
}

}  // namespace

std::optional<IpAddress> IpAddress::parse(std::string_view written) {
  if (written.contains('\0')) return std::nullopt;
  const std::string terminated(written);
  IpAddress address;
  if (::inet_pton(AF_INET, terminated.c_str(), address.bytes.data()) == 1)
    return from_v4(address.bytes.data());
  if (::inet_pton(AF_INET6, terminated.c_str(), address.bytes.data()) == 1) return address;
  return std::nullopt;
}

std::optional<IpAddress> IpAddress::of(const sockaddr* socket_address) {
  if (socket_address == nullptr) return std::nullopt;
  if (socket_address->sa_family == AF_INET)
    return from_v4(&reinterpret_cast<const sockaddr_in*>(socket_address)->sin_addr);
  if (socket_address->sa_family != AF_INET6) return std::nullopt;
  IpAddress address;
  std::memcpy(address.bytes.data(), &reinterpret_cast<const sockaddr_in6*>(socket_address)->sin6_addr,
              address.bytes.size());
  return address;
}

bool IpAddress::is_v4() const {
  return *this == from_v4(&bytes[kV4Offset]);
}

std::string IpAddress::str() const {
  std::array<char, INET6_ADDRSTRLEN> written{};
  return ::inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes[is_v4() ? kV4Offset : 0], written.data(),
                     written.size());
}

Result<IpRange> IpRange::parse(std::string_view written) {
  const std::size_t slash = written.find('/');
  const std::string_view start = written.substr(0, slash);
  const auto first = IpAddress::parse(start);
  const int most = start.contains(':') ? kAddressBits : kAddressBits - kV4PrefixBits;
  const std::int64_t bits =
      slash == std::string_view::npos ? most : parse_integer(written.substr(slash + 1)).value_or(-1);
  if (!first || bits < 0 || bits > most)
    return failure("\"{}\" is neither an address nor a range such as 10.1.0.0/16", printable(written));
  const int prefix_bits = static_cast<int>(bits) + kAddressBits - most;
  const IpRange range{first_bits_of(*first, prefix_bits), prefix_bits};
  if (range.first != *first) {
    return failure("\"{}\" does not start its range: write {}, or {} for that address alone", written,
                   range.str(), start);
  }
  return range;
}

bool IpRange::contains(const IpAddress& address) const {
  return address.is_v4() == first.is_v4() && first_bits_of(address, prefix_bits) == first;
}

std::string IpRange::str() const {
  return text("{}/{}", first.str(), prefix_bits - (first.is_v4() ? kV4PrefixBits : 0));
}

std::optional<std::string_view> AddressPolicy::refusal_of(const IpAddress& address) const {
  const IpAddress reached = behind_nat64(address);
  const auto use = special_use_of(reached);
  // Metadata holds the host's credentials, so no wider range opens it by accident.
  const auto opens = [&](const IpRange& range) {
    return range.contains(address) && (use != kMetadata || range.prefix_bits == kAddressBits);
  };
  if (std::ranges::any_of(listed, opens)) return std::nullopt;
  if (use) return use;
  if (std::ranges::contains(own, reached)) return "an address of this host";
  if (must_be_listed) return "a public address, to which no secret is sent without TLS";
  return std::nullopt;
}

}  // namespace sandboxd
