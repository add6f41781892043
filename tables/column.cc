// What a column learns from each cell. verdicts.cc draws the conclusions.

#include "tables/column.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"
#include "tables/numbers.h"
#include "tables/records.h"

namespace sandboxd {
namespace {

// How R, pandas, Excel and databases write a missing value.
constexpr auto kMissingValues =
    std::to_array<std::string_view>({"na", "n/a", "#n/a", "nan", "null", "\\n", "-"});
constexpr std::size_t kLongestWord = 5;
constexpr std::size_t kShortestDate = 6;
constexpr std::size_t kLongIntegerDigits = 18;
constexpr std::size_t kHugeIntegerDigits = 38;

constexpr auto kPowersOfTen =
    std::to_array({1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14});

bool is_letter(char byte) {
  return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

bool is_word(std::string_view cell, std::string_view lower) {
  return std::ranges::equal(cell, lower, {}, [](char byte) { return is_letter(byte) ? byte | ' ' : byte; });
}

void remember(Column::Example& example, std::string_view cell, std::size_t line) {
  if (!example) [[unlikely]]
    example = {line, std::string(cell)};
}

}  // namespace

void Column::read(Cell& cell, std::size_t line) {
  const std::string_view written = trim_cell(cell.text);
  if (format_.type == ColumnType::Text) {
    if (!written.empty() && !read_plain_text(written)) read_in_full(written, line, cell);
    cell.is_null = cell.text.empty();
    return;
  }
  cell.text = written;
  cell.is_null = true;
  if (written.empty()) return;
  if (!(format_.type == ColumnType::Date ? read_plain_date(written, cell) : read_plain_number(written, cell)))
    read_in_full(written, line, cell);
}

[[gnu::noinline]] void Column::read_in_full(std::string_view written, std::size_t line, Cell& cell) {
  if (read_plain_number(written, cell) || read_word(written, line, cell)) return;
  ++filled_;
  if (read_any_date(written, line, cell)) return;
  remember(not_date_, written, line);
  if (!read_any_number(written, line, cell)) read_other(written, line, cell);
}

// Words, in a column that has had nothing else for a long while.
bool Column::read_plain_text(std::string_view written) {
  constexpr std::size_t kLongWhile = 1000;
  if (filled_ < kLongWhile || booleans_ + dates_ + numbers_ > 0 || !is_letter(written[0])) return false;
  ++filled_;
  return true;
}

// 2024-01-28
bool Column::read_plain_date(std::string_view written, Cell& cell) {
  const auto days = dates_ > 0 ? read_iso_date(written) : std::nullopt;
  if (!days) return false;
  ++filled_;
  ++dates_;
  cell.integer = *days;
  cell.is_null = false;
  return true;
}

// -12 and 12.5. With at most 15 digits, one division rounds as a full parser would.
bool Column::read_plain_number(std::string_view written, Cell& cell) {
  const bool is_negative = written[0] == '-';
  written.remove_prefix(is_negative ? 1 : 0);
  if (!not_date_ || numbers_ == 0 || written.empty() || written.size() > kPowersOfTen.size()) return false;
  const bool uses_comma = format_.mark == DecimalMark::Comma;
  std::int64_t digits = 0;
  std::size_t whole = written.size();
  for (std::size_t at = 0; at < written.size(); ++at) {
    if (written[at] >= '0' && written[at] <= '9') {
      digits = digits * 10 + (written[at] - '0');
    } else if (written[at] == (uses_comma ? ',' : '.') && whole == written.size()) {
      whole = at;
    } else {
      return false;
    }
  }
  if (whole == 0 || (whole > 1 && written[0] == '0')) return false;
  std::size_t decimals = 0;
  if (whole < written.size()) {
    decimals = written.size() - whole - 1;
    const bool is_twofold = decimals == 3 && whole <= 3 && written[0] != '0';
    const bool is_known = (uses_comma ? not_with_point_ : not_with_comma_) || (is_twofold && twofold_);
    if (decimals == 0 || !is_known || !has_fraction_[uses_comma ? 1 : 0] ||
        !(uses_comma ? has_comma_ : has_point_))
      return false;
  }
  ++filled_;
  ++numbers_;
  cell.integer = is_negative ? -digits : digits;
  if (format_.type == ColumnType::Number)
    cell.number = static_cast<double>(cell.integer) / kPowersOfTen[decimals];
  cell.is_null = format_.type >= ColumnType::Date;
  return true;
}

bool Column::read_word(std::string_view written, std::size_t line, Cell& cell) {
  if (written.size() > kLongestWord) return false;
  if (std::ranges::any_of(kMissingValues, [&](auto word) { return is_word(written, word); })) {
    remember(missing_, written, line);
    return true;
  }
  const bool is_true = is_word(written, "true");
  if (!is_true && !is_word(written, "false")) return false;
  ++filled_;
  ++booleans_;
  remember(not_number_, written, line);
  remember(not_date_, written, line);
  cell.integer = is_true ? 1 : 0;
  cell.is_null = format_.type != ColumnType::Boolean;
  return true;
}

bool Column::read_any_date(std::string_view written, std::size_t line, Cell& cell) {
  // Every date ends in a digit, or has a time.
  if (written.size() < kShortestDate || (is_letter(written.back()) && !written.contains(':'))) return false;
  const auto date = read_date(written);
  if (!date) return false;
  ++dates_;
  remember(not_number_, written, line);
  has_time_ |= date->time.has_value();
  has_offset_ |= date->has_offset;
  has_dots_ |= date->has_dots;
  if (date->has_short_year) remember(short_year_, written, line);
  for (std::size_t order = 0; order < date->days.size(); ++order) {
    const auto& other = date->days[(order + 1) % date->days.size()];
    if (!date->days[order]) {
      remember(not_in_order_[order], written, line);
    } else if (other && other != date->days[order]) {
      remember(twofold_date_, written, line);
    }
  }

  const auto& days = date->days[std::to_underlying(format_.order)];
  if (!days || format_.type < ColumnType::Date) return true;
  cell.integer =
      format_.type == ColumnType::Date ? *days : *days * kMicrosecondsInDay + date->time.value_or(0);
  cell.is_local = !date->has_offset;
  cell.is_null = false;
  return true;
}

bool Column::read_any_number(std::string_view written, std::size_t line, Cell& cell) {
  if (is_letter(written.front()) || is_letter(written.back())) return false;
  const std::array readings{read_number(written, DecimalMark::Point),
                            read_number(written, DecimalMark::Comma)};
  const auto& [with_point, with_comma] = readings;
  if (!with_point && !with_comma) return false;
  ++numbers_;
  if (!with_point) remember(not_with_point_, written, line);
  if (!with_comma) remember(not_with_comma_, written, line);
  if (with_point && with_comma && with_point != with_comma) remember(twofold_, written, line);
  if (written.contains(' ')) remember(spaced_, written, line);
  has_comma_ |= written.contains(',');
  has_point_ |= written.contains('.');
  for (std::size_t mark = 0; mark < readings.size(); ++mark)
    has_fraction_[mark] |= readings[mark] && !parse_integer(*readings[mark]);

  const auto& number = readings[std::to_underlying(format_.mark)];
  if (!number) return true;
  std::from_chars(number->data(), number->data() + number->size(), cell.number);
  cell.integer = parse_integer(*number).value_or(0);
  cell.is_null = format_.type >= ColumnType::Date;
  return true;
}

void Column::read_other(std::string_view written, std::size_t line, Cell& cell) {
  remember(not_number_, written, line);
  if (is_letter(written.front())) return;
  const std::string_view digits = written.substr(written.starts_with('-') ? 1 : 0);
  if (!is_digits(digits)) {
    if (is_amount(written)) ++amounts_;
    return;
  }
  ++codes_;
  if (digits.starts_with('0') || digits.size() > kHugeIntegerDigits) return;
  ++long_integers_;
  has_huge_integer_ |= digits.size() > kLongIntegerDigits;
  cell.integer = parse_integer(written).value_or(0);
  cell.is_null = format_.type >= ColumnType::Date;
}

}  // namespace sandboxd
