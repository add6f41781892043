#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tables/dates.h"
#include "tables/table.h"

namespace sandboxd {

// What the user and the rest of a table say about its numbers and dates.
struct TableHabits {
  const TextSource& source;
  const TableChoices& choices;
  char delimiter = ',';
  // Whether some column can be read with that decimal mark alone, or in that DateOrder alone.
  bool shows_point = false;
  bool shows_comma = false;
  std::array<bool, 3> shows_order{};
};

// One column has one type, which all of its cells decide.
class Column {
 public:
  // The first cell of some kind.
  struct Example {
    std::size_t line = 0;
    std::string cell;

    explicit operator bool() const { return line != 0; }
  };

  struct Verdict {
    ColumnFormat format;
    // What to tell the user, if anything, and about which cell.
    std::string remark;
    Example example;
    // The cells could mean two things, and the remark is an error.
    bool is_ambiguous = false;
  };

  explicit Column(ColumnFormat format = {}) : format_(format) {}

  // Takes `cell.text` as evidence, and reads it in this column's format. If it does not fit, its value means
  // nothing, and the verdict will have another format.
  void read(Cell& cell, std::size_t line);

  bool is_blank() const { return filled_ == 0 && !missing_; }
  // The first "NA" or the like.
  const Example& missing() const { return missing_; }
  void add_evidence(TableHabits& habits) const;
  Verdict judge(const TableHabits& habits) const;

 private:
  void read_in_full(std::string_view written, std::size_t line, Cell& cell);
  // Each says whether the cell is of its kind. The plain ones are short cuts, which take only a cell that
  // has nothing new to show.
  bool read_plain_date(std::string_view written, Cell& cell);
  bool read_plain_text(std::string_view written);
  bool read_plain_number(std::string_view written, Cell& cell);
  bool read_word(std::string_view written, std::size_t line, Cell& cell);
  bool read_any_date(std::string_view written, std::size_t line, Cell& cell);
  bool read_any_number(std::string_view written, std::size_t line, Cell& cell);
  void read_other(std::string_view written, std::size_t line, Cell& cell);

  Verdict judge_numbers(const TableHabits& habits) const;
  Verdict judge_dates(const TableHabits& habits) const;
  ColumnFormat number_format(DecimalMark mark) const;
  bool has_only_dates() const { return filled_ > 0 && dates_ == filled_; }

  ColumnFormat format_;

  // It leaves out `missing_`.
  std::size_t filled_ = 0;
  std::size_t booleans_ = 0;
  std::size_t numbers_ = 0;
  std::size_t amounts_ = 0;
  std::size_t dates_ = 0;
  // Digits that are no number: 007, and ids of over 15 digits. The ids count as long integers too.
  std::size_t codes_ = 0;
  std::size_t long_integers_ = 0;
  Example missing_;

  bool has_comma_ = false;
  bool has_point_ = false;
  bool has_huge_integer_ = false;
  // By DecimalMark.
  std::array<bool, 2> has_fraction_{};
  Example not_number_;
  Example not_with_point_;
  Example not_with_comma_;
  // 1.234 or 1,234.
  Example twofold_;
  // 612 345 678, which may be a phone number.
  Example spaced_;

  bool has_time_ = false;
  bool has_offset_ = false;
  bool has_dots_ = false;
  Example not_date_;
  std::array<Example, 3> not_in_order_;
  // 01/02/2024.
  Example twofold_date_;
  Example short_year_;
};

}  // namespace sandboxd
