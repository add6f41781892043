#include "clients/sandboxctl/input/table/column.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "clients/sandboxctl/input/table/numbers.h"
#include "clients/sandboxctl/input/table/records.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

// How R, pandas, Excel and databases write a missing value.
constexpr auto kMissingValues =
    std::to_array<std::string_view>({"na", "n/a", "#n/a", "nan", "null", "\\n", "-"});
constexpr std::size_t kLongestWord = 5;

// In lower case, if the cell is short enough to be a Boolean or a missing value.
std::string as_word(std::string_view cell) {
  return cell.size() <= kLongestWord ? lower_case(cell) : "";
}

}  // namespace

void Column::observe(std::string_view cell, std::size_t line) {
  cell = trim_cell(cell);
  if (cell.empty()) return;
  const auto remember = [&](Example& example) {
    if (!example) example = {line, std::string(cell)};
  };
  const std::string word = as_word(cell);
  if (std::ranges::contains(kMissingValues, word)) return remember(missing_);
  ++filled_;
  if (word == "true" || word == "false") ++booleans_;

  const auto with_point = read_number(cell, DecimalMark::Point);
  const auto with_comma = read_number(cell, DecimalMark::Comma);
  if (!with_point) remember(not_with_point_);
  if (!with_comma) remember(not_with_comma_);
  if (!with_point && !with_comma) {
    remember(not_number_);
    if (is_amount(cell)) ++amounts_;
    return;
  }
  ++numbers_;
  if (with_point && with_comma && with_point != with_comma) remember(twofold_);
  if (cell.contains(' ')) remember(spaced_);
  has_comma_ = has_comma_ || cell.contains(',');
  has_point_ = has_point_ || cell.contains('.');
}

void Column::add_evidence(NumberHabits& habits) const {
  if (not_with_comma_ && !not_with_point_) habits.shows_point = true;
  if (not_with_point_ && !not_with_comma_ && has_comma_) habits.shows_comma = true;
}

Column::Verdict Column::judge(const NumberHabits& habits) const {
  if (filled_ == 0) return {};
  if (booleans_ == filled_) return {Type::Boolean};
  if (!not_number_) return judge_numbers(habits);
  // Codes and long ids are meant to be text, and need no remark.
  if (is_digits(not_number_.cell) || (numbers_ + amounts_) * 2 < filled_) return {};
  return {.remark = "is not a plain number, so the column stays text", .example = not_number_};
}

Column::Verdict Column::judge_numbers(const NumberHabits& habits) const {
  constexpr DecimalMark kPoint = DecimalMark::Point;
  constexpr DecimalMark kComma = DecimalMark::Comma;
  constexpr std::string_view kOtherMark = "has another decimal mark, so the column stays text";
  constexpr std::string_view kUnsure =
      "may not be a number, so the column stays text; --decimal makes it one";

  if (habits.chosen) {
    const Example& misfit = habits.chosen == kPoint ? not_with_point_ : not_with_comma_;
    return misfit ? Verdict{.remark = kOtherMark, .example = misfit} : Verdict{Type::Number, *habits.chosen};
  }
  if (not_with_point_ && not_with_comma_) {
    const bool point_first = not_with_comma_.line < not_with_point_.line;
    return {.remark = kOtherMark, .example = point_first ? not_with_point_ : not_with_comma_};
  }
  if (spaced_ && !has_comma_ && !has_point_) return {.remark = kUnsure, .example = spaced_};
  if (not_with_comma_ || (!not_with_point_ && !twofold_)) return {Type::Number, kPoint};

  // Semicolons are what spreadsheets use where the comma is the decimal mark. Elsewhere 1,2 may be a list.
  const bool expects_comma = habits.delimiter == ';';
  const auto with_comma = [&](const Example& example) {
    return Verdict{Type::Number, kComma, expects_comma ? "" : "is read with a comma as the decimal mark",
                   example};
  };
  if (not_with_point_) {
    const bool sure = habits.shows_comma && (expects_comma || !habits.shows_point);
    return sure ? with_comma(not_with_point_) : Verdict{.remark = kUnsure, .example = not_with_point_};
  }

  if (habits.shows_point != habits.shows_comma) {
    return habits.shows_comma ? with_comma(twofold_) : Verdict{Type::Number, kPoint};
  }
  if (!has_comma_ && habits.delimiter == ',') return {Type::Number, kPoint};
  if (!has_comma_ && !expects_comma) {
    return {Type::Number, kPoint, "is read with a decimal point; --decimal comma makes it thousands",
            twofold_};
  }
  return {.remark = "could have decimals or thousands; give --decimal point or --decimal comma",
          .example = twofold_,
          .is_ambiguous = true};
}

Result<> Column::settle(std::string_view file, std::string_view name, const NumberHabits& habits,
                        const Notify& notify) {
  const auto describe = [&](const Example& example, std::string_view remark) {
    return text("{}:{}: {} in column {} {}", file, example.line, in_quotes(example.cell), in_quotes(name),
                remark);
  };
  verdict_ = judge(habits);
  if (verdict_.is_ambiguous) return std::unexpected(describe(verdict_.example, verdict_.remark));
  if (!verdict_.remark.empty()) notify(describe(verdict_.example, verdict_.remark));
  if (missing_ && verdict_.type != Type::Text) {
    notify(describe(missing_, "is read as null; --text-column keeps the column as text"));
  }
  return {};
}

void Column::append_json(std::string& out, std::string_view cell) const {
  if (verdict_.type == Type::Text) return append_json_string(out, cell);
  if (verdict_.type == Type::Number) {
    out += read_number(trim_cell(cell), verdict_.mark).value_or("null");
    return;
  }
  const std::string word = as_word(trim_cell(cell));
  out += word == "true" || word == "false" ? word : "null";
}

}  // namespace sandboxd::cli
