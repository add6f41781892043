#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sandboxd {

// What a client calls one of its requests.
struct RequestId {
  // As it was sent, to be sent back.
  std::string json;
  // The same for two ways of writing one id.
  std::string key;

  // Nothing unless `token` is a string or number of modest length.
  static std::optional<RequestId> from(std::string_view token);
};

}  // namespace sandboxd
