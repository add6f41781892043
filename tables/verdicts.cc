// From what a column has seen to its type.

#include <algorithm>

#include "tables/column.h"

namespace sandboxd {
namespace {

constexpr auto kOrderNames = std::to_array<std::string_view>({"dmy", "mdy", "ymd"});

// The place of the one that is set, if there is just one.
std::optional<DateOrder> only_order(const std::array<bool, 3>& orders) {
  if (std::ranges::count(orders, true) != 1) return std::nullopt;
  return static_cast<DateOrder>(std::ranges::find(orders, true) - orders.begin());
}

}  // namespace

void Column::add_evidence(TableHabits& habits) const {
  if (!not_number_ && not_with_comma_ && !not_with_point_) habits.shows_point = true;
  if (!not_number_ && not_with_point_ && !not_with_comma_ && has_comma_) habits.shows_comma = true;
  if (!has_only_dates()) return;
  if (const auto order = only_order({!not_in_order_[0], !not_in_order_[1], !not_in_order_[2]}))
    habits.shows_order[std::to_underlying(*order)] = true;
}

Column::Verdict Column::judge(const TableHabits& habits) const {
  const bool is_for_sql = habits.source.consumer == Consumer::Sql;
  if (filled_ == 0) return {{is_blank() ? ColumnType::Empty : ColumnType::Text}};
  if (booleans_ == filled_) return {{ColumnType::Boolean}};
  if (!not_number_) return judge_numbers(habits);
  if (is_for_sql && numbers_ + long_integers_ == filled_ && !has_comma_ && !has_point_ && !spaced_ &&
      !has_fraction_[0])
    return {{has_huge_integer_ ? ColumnType::HugeInteger : ColumnType::LongInteger}};

  if (is_for_sql || habits.choices.date_order) {
    if (has_only_dates()) return judge_dates(habits);
    if (dates_ * 2 >= filled_)
      return {.remark = "is not a date, so the column stays text", .example = not_date_};
  }
  // Codes and long ids are meant to be text, and need no remark, unless there are just a few among numbers.
  constexpr std::size_t kNumbersForEachStrayCode = 20;
  const bool has_codes = numbers_ + codes_ == filled_ && !has_fraction_[0] && !has_fraction_[1] &&
                         codes_ * kNumbersForEachStrayCode > numbers_;
  if (has_codes || (numbers_ + amounts_) * 2 < filled_) return {};
  return {.remark = "is not a plain number, so the column stays text", .example = not_number_};
}

ColumnFormat Column::number_format(DecimalMark mark) const {
  return {has_fraction_[std::to_underlying(mark)] ? ColumnType::Number : ColumnType::Integer, mark};
}

Column::Verdict Column::judge_numbers(const TableHabits& habits) const {
  const TextSource& source = habits.source;
  const ColumnFormat point = number_format(DecimalMark::Point);
  const auto other_mark = [](const Example& example) {
    return Verdict{.remark = "has another decimal mark, so the column stays text", .example = example};
  };
  const auto unsure = [&](const Example& example, std::string_view mark) {
    return Verdict{.remark = text("may not be a number, so the column stays text; {} makes it one",
                                  source.option("decimal", mark)),
                   .example = example};
  };

  if (const auto chosen = habits.choices.decimal) {
    const Example& misfit = chosen == DecimalMark::Point ? not_with_point_ : not_with_comma_;
    return misfit ? other_mark(misfit) : Verdict{number_format(*chosen)};
  }
  if (not_with_point_ && not_with_comma_)
    return other_mark(not_with_comma_.line < not_with_point_.line ? not_with_point_ : not_with_comma_);
  if (spaced_ && !has_comma_ && !has_point_) return unsure(spaced_, "point");
  if (not_with_comma_ || (!not_with_point_ && !twofold_)) return {point};

  // Semicolons are what spreadsheets use where the comma is the decimal mark. Elsewhere 1,2 may be a list.
  const bool expects_comma = habits.delimiter == ';';
  const auto with_comma = [&](const Example& example) {
    return Verdict{number_format(DecimalMark::Comma),
                   expects_comma ? "" : "is read with a comma as the decimal mark", example};
  };
  if (not_with_point_) {
    const bool sure = habits.shows_comma && (expects_comma || !habits.shows_point);
    return sure ? with_comma(not_with_point_) : unsure(not_with_point_, "comma");
  }

  if (habits.shows_point != habits.shows_comma)
    return habits.shows_comma ? with_comma(twofold_) : Verdict{point};
  if (!has_comma_ && habits.delimiter == ',') return {point};
  if (!has_comma_ && !expects_comma) {
    return {point,
            text("is read with a decimal point; {} makes it thousands", source.option("decimal", "comma")),
            twofold_};
  }
  return {point,
          text("could have decimals or thousands; give {} or {}", source.option("decimal", "point"),
               source.option("decimal", "comma")),
          twofold_, true};
}

Column::Verdict Column::judge_dates(const TableHabits& habits) const {
  const ColumnType type = has_offset_ ? ColumnType::Instant
                          : has_time_ ? ColumnType::Timestamp
                                      : ColumnType::Date;
  const auto in_order = [&](DateOrder order) -> Verdict {
    const ColumnFormat format{.type = type, .order = order};
    if (const Example& misfit = not_in_order_[std::to_underlying(order)])
      return {.remark = "has its day and month in another order, so the column stays text",
              .example = misfit};
    if (short_year_) return {format, "has a short year, which is read as one from 1969 to 2068", short_year_};
    return {format};
  };
  if (habits.choices.date_order) return in_order(*habits.choices.date_order);

  std::vector<DateOrder> possible;
  for (const DateOrder order : {DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst}) {
    if (!not_in_order_[std::to_underlying(order)]) possible.push_back(order);
  }
  if (possible.empty()) return in_order(DateOrder::DayFirst);
  if (possible.size() == 1 || !twofold_date_ || (has_dots_ && possible[0] == DateOrder::DayFirst))
    return in_order(possible[0]);
  if (const auto shown = only_order(habits.shows_order); shown && std::ranges::contains(possible, *shown))
    return in_order(*shown);

  const auto option = [&](DateOrder order) {
    return habits.source.option("date-order", kOrderNames[std::to_underlying(order)]);
  };
  const std::string remedy = text("give {} or {}", option(possible[0]), option(possible[1]));
  // 12-01-24 is as likely a code as a date.
  if (short_year_)
    return {.remark = "could be more than one date, so the column stays text; " + remedy,
            .example = twofold_date_};
  return {{type}, "could have its day or its month first; " + remedy, twofold_date_, true};
}

}  // namespace sandboxd
