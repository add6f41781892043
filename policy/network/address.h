#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

struct sockaddr;  // NOLINT(readability-identifier-naming)

namespace sandboxd {

// An IPv4 address is held in its IPv4-mapped form, so that both ways to write it are one value.
struct IpAddress {
  std::array<std::uint8_t, 16> bytes{};

  // Four decimal numbers, or IPv6 without brackets or a zone.
  static std::optional<IpAddress> parse(std::string_view written);
  // Nothing for null, and for another family.
  static std::optional<IpAddress> of(const sockaddr* socket_address);

  bool is_v4() const;
  std::string str() const;
  // As a URL has it: IPv6 in brackets.
  std::string as_host() const { return is_v4() ? str() : '[' + str() + ']'; }
  bool operator==(const IpAddress&) const = default;
};

struct IpRange {
  IpAddress first;
  // Of all 128.
  int prefix_bits = 0;

  // "10.1.0.0/16", or one address.
  static Result<IpRange> parse(std::string_view written);

  // An IPv6 range holds no IPv4 address.
  bool contains(const IpAddress& address) const;
  std::string str() const;
};

// Which addresses a request may be sent to.
struct AddressPolicy {
  // A network's `allow_private`.
  std::span<const IpRange> listed;
  // Those of this host's interfaces, which reach services that a firewall hides.
  std::span<const IpAddress> own;
  // For a secret that travels without TLS.
  bool must_be_listed = false;

  // Nothing if it may be dialled. Otherwise what it is, such as "a loopback address".
  std::optional<std::string_view> refusal_of(const IpAddress& address) const;
};

}  // namespace sandboxd
