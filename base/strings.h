#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sandboxd {

std::string_view trim(std::string_view text);

// Only ASCII letters change.
std::string lower_case(std::string_view text);

// The non-empty pieces of `text` between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

template <typename Range>
std::string join(const Range& pieces, std::string_view separator) {
  std::string joined;
  for (bool first = true; const auto& piece : pieces) {
    if (!std::exchange(first, false)) joined += separator;
    joined += piece;
  }
  return joined;
}

// The whole of `text` as a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

// The candidate that takes the fewest edits to reach from `name`, in any case. There must be a candidate.
std::string_view nearest_name(std::string_view name, std::span<const std::string_view> candidates);

// The length of the UTF-8 character that starts `text`, or 0 if it is malformed or cut short.
std::size_t utf8_character_length(std::string_view text);

// At most `bytes` of `text`, ending between two characters.
std::string_view utf8_prefix(std::string_view text, std::size_t bytes);

// `text` on one line and safe for a terminal: control characters, direction overrides and malformed
// UTF-8 become escapes.
std::string printable(std::string_view text);

}  // namespace sandboxd
