#include "base/strings.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "base/result.h"

namespace sandboxd {
namespace {

constexpr std::string_view kSpaces = " \t\r\n\v\f";

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// The code point that starts `text`, which is negative if it is malformed, and its length.
std::pair<std::int32_t, std::size_t> first_character(std::string_view text) {
  std::size_t length = 0;
  std::int32_t point = 0;
  U8_NEXT(text, length, text.size(), point);  // NOLINT(bugprone-inc-dec-in-conditions): within ICU's macro.
  return {point, length};
}

bool controls_display(std::int32_t point) {
  return point < 0x20 || (point >= 0x7F && point < 0xA0) || (point >= 0x2028 && point <= 0x202E) ||
         (point >= 0x2066 && point <= 0x2069);
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpaces) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = 0; begin < text.size();) {
    const auto end = std::min(text.find_first_of(separators, begin), text.size());
    if (end > begin) pieces.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return pieces;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::string_view nearest_name(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr std::size_t kComparedBytes = 100;
  const std::string folded = lower_case(name.substr(0, kComparedBytes));
  // A name that is only a part of the right one, such as `timeout` for `timeoutMs`, is very near.
  return *std::ranges::min_element(candidates, {}, [&folded](std::string_view written) {
    const std::string candidate = lower_case(written);
    return std::pair(!candidate.starts_with(folded) && !candidate.ends_with(folded),
                     edit_distance(folded, candidate));
  });
}

std::size_t utf8_character_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto [point, length] = first_character(text);
  return point < 0 ? 0 : length;
}

std::string_view utf8_prefix(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  for (int stepped = 0; stepped < 3 && bytes > 0 && U8_IS_TRAIL(text[bytes]); ++stepped) --bytes;
  return text.substr(0, bytes);
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const auto [point, length] = first_character(text);
    if (point == '\n') {
      shown += "\\n";
    } else if (point < 0x80 && controls_display(point)) {
      shown += sandboxd::text("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (controls_display(point)) {
      shown += sandboxd::text("\\u{:04x}", point);
    } else {
      shown += text.substr(0, length);
    }
    text.remove_prefix(point < 0 ? 1 : length);
  }
  return shown;
}

}  // namespace sandboxd
