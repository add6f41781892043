#include "tables/dates.h"

#include <algorithm>
#include <chrono>

namespace sandboxd {
namespace {

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});

struct Digits {
  int value = 0;
  int count = 0;

  bool is_day_or_month() const { return count == 1 || count == 2; }
  bool is_year() const { return count == 2 || count == 4; }
};

std::optional<std::int32_t> days_of(Digits year, int month, int day) {
  // As POSIX reads a year of two digits.
  constexpr int kFirstShortYear = 69;
  const int century = year.count == 4 ? 0 : year.value < kFirstShortYear ? 2000 : 1900;
  const auto date = std::chrono::year(century + year.value) / month / day;
  if (!date.ok()) return std::nullopt;
  return static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

class DateParser {
 public:
  explicit DateParser(std::string_view cell) : rest_(cell) {}

  bool parse(WrittenDate& date) {
    const Digits first = digits();
    if (!(first.count == 0 ? month_name_first(date) : number_first(first, date))) return false;
    if (rest_.empty()) return true;
    skip(',');
    return (skip('T') || skip(' ')) && time(date) && zone(date) && rest_.empty();
  }

 private:
  bool skip(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool skip(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  Digits digits(int most = 4) {
    Digits read;
    for (; read.count < most && !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; rest_.remove_prefix(1))
      read = {read.value * 10 + (rest_[0] - '0'), read.count + 1};
    return read;
  }

  // From 1, for an English name or its first three letters or more. Otherwise 0.
  int month_name() {
    const auto fold = [](char letter) { return static_cast<char>(letter | ' '); };
    const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, [&](char letter) {
                                  return fold(letter) < 'a' || fold(letter) > 'z';
                                }));
    const auto* month = std::ranges::find_if(kMonths, [&](std::string_view name) {
      return word.size() >= 3 && name[0] == fold(word[0]) &&
             std::ranges::equal(word, name.substr(0, word.size()), {}, fold);
    });
    if (month == kMonths.end()) return 0;
    rest_.remove_prefix(word.size());
    skip('.');
    return static_cast<int>(month - kMonths.begin()) + 1;
  }

  static bool in_any_order(WrittenDate& date, Digits year, int month, Digits day) {
    if (!year.is_year() || !day.is_day_or_month()) return false;
    date.days.fill(days_of(year, month, day.value));
    date.has_short_year = year.count == 2;
    return date.days[0].has_value();
  }

  // Jan 28, 2024
  bool month_name_first(WrittenDate& date) {
    const int month = month_name();
    if (month == 0 || !skip(' ')) return false;
    const Digits day = digits();
    skip(',');
    return skip(' ') && in_any_order(date, digits(), month, day);
  }

  bool number_first(Digits first, WrittenDate& date) {
    const char separator = rest_.empty() ? '\0' : rest_[0];
    if (separator != '-' && separator != '/' && separator != '.' && separator != ' ') return false;
    rest_.remove_prefix(1);
    const Digits second = digits();
    if (second.count == 0) {
      const int month = month_name();
      return month != 0 && skip(separator) && in_any_order(date, digits(), month, first);
    }
    if (separator == ' ' || !second.is_day_or_month() || !skip(separator)) return false;
    const Digits third = digits();
    // 2024.1.2 and 1.2.24 are more likely versions.
    if (first.count == 4) {
      return (separator != '.' || second.count + third.count == 4) &&
             in_any_order(date, first, second.value, third);
    }
    if (!first.is_day_or_month() || !third.is_year()) return false;
    date.has_short_year = third.count == 2;
    date.has_dots = separator == '.';
    if (date.has_short_year && separator != '/' && first.count + second.count < 4) return false;
    date.days = {
        days_of(third, second.value, first.value), days_of(third, first.value, second.value),
        date.has_short_year && first.count == 2 ? days_of(first, second.value, third.value) : std::nullopt};
    return date.days[0] || date.days[1] || date.days[2];
  }

  bool time(WrittenDate& date) {
    Digits hour = digits(2);
    const Digits minute = skip(':') ? digits(2) : Digits();
    const Digits second = skip(':') ? digits(2) : Digits{0, 2};
    Digits fraction = skip('.') ? digits(6) : Digits{0, 6};
    if (hour.count == 0 || minute.count != 2 || second.count != 2 || fraction.count == 0) return false;
    if (fraction.count == 6 && digits(3).value != 0) return false;
    for (; fraction.count < 6; ++fraction.count) fraction.value *= 10;

    if (!skip(' ')) skip("\u202F");
    const bool is_afternoon = skip("PM") || skip("pm");
    if (is_afternoon || skip("AM") || skip("am")) {
      if (hour.value > 12) return false;
      hour.value = hour.value % 12 + (is_afternoon ? 12 : 0);
      skip(' ');
    }
    date.time =
        ((hour.value * 60 + minute.value) * 60 + second.value) * std::int64_t{1'000'000} + fraction.value;
    return hour.value < 24 && minute.value < 60 && second.value < 60;
  }

  bool zone(WrittenDate& date) {
    date.has_offset = !rest_.empty();
    if (rest_.empty() || skip('Z') || skip("UTC") || skip("GMT")) return true;
    const int sign = skip('+') ? 1 : skip('-') ? -1 : 0;
    const Digits hours = digits(2);
    const Digits minutes = skip(':') || !rest_.empty() ? digits(2) : Digits{0, 2};
    date.time = date.time.value_or(0) - std::int64_t{60'000'000} * sign * (hours.value * 60 + minutes.value);
    return sign != 0 && hours.count == 2 && minutes.count == 2 && hours.value <= 14 && minutes.value < 60;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<std::int32_t> read_iso_date(std::string_view cell) {
  if (cell.size() != 10 || cell[4] != '-' || cell[7] != '-') return std::nullopt;
  bool has_only_digits = true;
  const auto pair_at = [&](std::size_t at) {
    const int tens = cell[at] - '0';
    const int ones = cell[at + 1] - '0';
    has_only_digits &= tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9;
    return tens * 10 + ones;
  };
  const Digits year{pair_at(0) * 100 + pair_at(2), 4};
  const int month = pair_at(5);
  const int day = pair_at(8);
  return has_only_digits ? days_of(year, month, day) : std::nullopt;
}

[[gnu::flatten]] std::optional<WrittenDate> read_date(std::string_view cell) {
  std::optional<WrittenDate> date(std::in_place);
  if (!DateParser(cell).parse(*date)) date.reset();
  return date;
}

}  // namespace sandboxd
