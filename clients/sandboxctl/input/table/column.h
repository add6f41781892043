#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "clients/sandboxctl/input/table/table.h"

namespace sandboxd::cli {

// What the rest of a table says about its numbers.
struct NumberHabits {
  char delimiter = ',';
  std::optional<DecimalMark> chosen;
  // Whether some column can be read with that decimal mark alone.
  bool shows_point = false;
  bool shows_comma = false;
};

// One column has one type. Show it every cell, then settle it, then convert the cells.
class Column {
 public:
  void observe(std::string_view cell, std::size_t line);
  bool is_blank() const { return filled_ == 0 && !missing_; }
  void add_evidence(NumberHabits& habits) const;

  // Fails where the numbers could mean two things. A column that is never settled is text.
  Result<> settle(std::string_view file, std::string_view name, const NumberHabits& habits,
                  const Notify& notify);

  void append_json(std::string& out, std::string_view cell) const;

 private:
  enum class Type : std::uint8_t { Text, Boolean, Number };

  // The first cell of some kind.
  struct Example {
    std::size_t line = 0;
    std::string cell;

    explicit operator bool() const { return line != 0; }
  };

  struct Verdict {
    Type type = Type::Text;
    DecimalMark mark = DecimalMark::Point;
    // What to tell the user, if anything, and about which cell.
    std::string_view remark;
    Example example;
    bool is_ambiguous = false;
  };

  Verdict judge(const NumberHabits& habits) const;
  Verdict judge_numbers(const NumberHabits& habits) const;

  std::size_t filled_ = 0;
  std::size_t booleans_ = 0;
  std::size_t numbers_ = 0;
  std::size_t amounts_ = 0;
  bool has_comma_ = false;
  bool has_point_ = false;
  // "NA" and the like, which `filled_` leaves out.
  Example missing_;
  Example not_number_;
  Example not_with_point_;
  Example not_with_comma_;
  // 1.234 or 1,234.
  Example twofold_;
  // 612 345 678, which may be a phone number.
  Example spaced_;
  Verdict verdict_;
};

}  // namespace sandboxd::cli
