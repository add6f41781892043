#include "tables/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/strings.h"

namespace sandboxd {
namespace {

// A double holds every integer of this many digits.
constexpr std::size_t kMostWholeDigits = 15;
constexpr std::size_t kShortestPhoneNumber = 7;

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

bool take(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& rest) {
  const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, is_digit));
  rest.remove_prefix(digits.size());
  return digits;
}

// The digits before the decimal mark, without what groups them.
std::optional<std::string> take_whole_part(std::string_view& rest, DecimalMark mark) {
  const auto separators = std::to_array<std::string_view>(
      {mark == DecimalMark::Point ? "," : ".", " ", "'", "\u2019", "\u00A0", "\u202F", "\u2009"});
  std::string digits(take_digits(rest));
  const auto* separator = std::ranges::find_if(separators, [&](auto it) { return rest.starts_with(it); });
  if (separator == separators.end()) return digits;
  if (digits.empty() || digits.size() > 3) return std::nullopt;
  std::string_view group;
  while (take(rest, *separator)) {
    group = take_digits(rest);
    // India writes 12,34,567.
    if (group.size() != 3 && (group.size() != 2 || *separator != ",")) return std::nullopt;
    digits += group;
  }
  return group.size() == 3 ? std::optional(digits) : std::nullopt;
}

bool is_ip_address(std::string_view cell) {
  return std::ranges::count(cell, '.') == 3 && std::ranges::all_of(split(cell, "."), [](auto part) {
           return parse_integer(part).value_or(256) < 256;
         });
}

// Also as accountants write it, (1.50) or 1.50-. Without a mark, those are as likely a footnote or a range.
bool take_minus(std::string_view& rest) {
  if (take(rest, "-") || take(rest, "\u2212")) return true;
  const bool bracketed = rest.starts_with('(') && rest.ends_with(')');
  if ((!bracketed && !rest.ends_with('-')) || rest.find_first_of(".,") == std::string_view::npos)
    return false;
  rest.remove_prefix(bracketed ? 1 : 0);
  rest.remove_suffix(1);
  return true;
}

}  // namespace

std::optional<std::string> read_number(std::string_view cell, DecimalMark mark) {
  std::string_view rest = cell;
  const bool negative = take_minus(rest);
  const bool has_plus = !negative && take(rest, "+");
  // "5." may be an ordinal, so it is the same with either mark, and is evidence for neither.
  if (rest.ends_with('.') && is_digits(rest.substr(0, rest.size() - 1))) rest.remove_suffix(1);
  const auto whole = take_whole_part(rest, mark);
  if (!whole || whole->size() > kMostWholeDigits || (whole->size() > 1 && whole->starts_with('0'))) {
    return std::nullopt;
  }
  std::string json = (negative ? "-" : "") + (whole->empty() ? "0" : *whole);

  const bool has_fraction = take(rest, mark == DecimalMark::Point ? "." : ",");
  if (has_fraction) {
    const std::string_view fraction = take_digits(rest);
    if (fraction.empty()) return std::nullopt;
    (json += '.') += fraction;
  } else if (whole->empty() || (has_plus && whole->size() >= kShortestPhoneNumber) || is_ip_address(cell)) {
    return std::nullopt;
  }
  if (rest.empty()) return json;

  json += rest;
  const bool is_short_and_lower = rest.starts_with('e') && rest.size() <= 3;
  if (!take(rest, "e") && !take(rest, "E")) return std::nullopt;
  const bool has_sign = take(rest, "+") || take(rest, "-");
  // Programs write 1e5, 1e+05 or 1.0E5, whereas 12E3 and 7e301 are more likely codes.
  if (!is_digits(rest) || !(has_sign || has_fraction || is_short_and_lower)) return std::nullopt;
  double value = 0;
  const bool is_in_range = std::from_chars(json.data(), json.data() + json.size(), value).ec == std::errc();
  return is_in_range ? std::optional(json) : std::nullopt;
}

bool is_number(std::string_view cell) {
  return read_number(cell, DecimalMark::Point) || read_number(cell, DecimalMark::Comma);
}

bool is_digits(std::string_view cell) {
  return !cell.empty() && std::ranges::all_of(cell, is_digit);
}

bool is_amount(std::string_view cell) {
  // 12E3 stays text, but may have been meant as a number.
  const std::size_t exponent = cell.find_first_of("eE");
  if (exponent != std::string_view::npos && is_digits(cell.substr(0, exponent)))
    return is_digits(cell.substr(exponent + 1));
  // Bytes, not characters: near enough for deciding on a note.
  constexpr std::string_view kDressing = "$\u20AC\u00A3\u00A5%()- \u00A0";
  const std::size_t first = cell.find_first_not_of(kDressing);
  return first != std::string_view::npos &&
         is_number(cell.substr(first, cell.find_last_not_of(kDressing) - first + 1));
}

}  // namespace sandboxd
