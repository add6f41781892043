#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/network/url.h"

namespace sandboxd {

struct HeaderField {
  std::string name;
  std::string value;

  // Whether a server might take it for `other`: some read `_` as `-`.
  bool is_named(std::string_view other) const;
  bool operator==(const HeaderField&) const = default;
};

// The head of a request that a script wants sent. As text it is "METHOD URL", and then "name:value" lines.
struct OutboundRequest {
  std::string method;
  Url url;
  // None for which is_broker_header holds.
  std::vector<HeaderField> headers;
  // From Content-Length.
  std::optional<std::int64_t> body_bytes;

  // The error is a clause, such as "its URL has no host", and holds no header's value.
  static Result<OutboundRequest> parse(std::string_view head);

  // Takes the place of any header of that name.
  void set_header(HeaderField field);
  std::string str() const;
  bool operator==(const OutboundRequest&) const = default;
};

bool is_http_token(std::string_view written);
bool is_header_value(std::string_view written);

// CONNECT opens a tunnel, and TRACE and TRACK would echo a secret.
bool is_forbidden_method(std::string_view method);

// Those that say where a request goes and where it ends. Only the broker sets them.
bool is_broker_header(const HeaderField& field);

}  // namespace sandboxd
