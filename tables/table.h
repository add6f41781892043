#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tables/source.h"

// The one reader of CSV, for `sandboxctl run --data` and for `query`. docs/csv.md has its rules.
namespace sandboxd {

enum class DecimalMark : std::uint8_t { Point, Comma };

enum class DateOrder : std::uint8_t { DayFirst, MonthFirst, YearFirst };

enum class ShortRows : std::uint8_t { Refuse, Pad, Skip };

// What the user said about a table. The rest is found from its content.
struct TableChoices {
  std::optional<char> delimiter;
  bool has_header = true;
  std::optional<std::size_t> header_line;
  // No row starts after it.
  std::optional<std::size_t> last_line;
  std::optional<DecimalMark> decimal;
  std::optional<DateOrder> date_order;
  ShortRows short_rows = ShortRows::Refuse;
  // By name, or by number from 1 where there is no header. "*" is every column.
  std::vector<std::string> text_columns;
  // For the text of a spreadsheet, whose rows are its lines whatever their cells hold.
  bool counts_rows = false;

  bool operator==(const TableChoices&) const = default;
};

// Takes an option that has a value, by its flag's name. A failure names the option as `source` spells it.
Result<> choose(TableChoices& choices, const TextSource& source, std::string_view flag,
                std::string_view value);

// An integer has up to 15 digits, a long one up to 18, and a huge one up to 38. An instant is a timestamp
// with an offset from UTC.
enum class ColumnType : std::uint8_t {
  Empty,
  Text,
  Boolean,
  Integer,
  LongInteger,
  HugeInteger,
  Number,
  Date,
  Timestamp,
  Instant
};

struct ColumnFormat {
  ColumnType type = ColumnType::Text;
  DecimalMark mark = DecimalMark::Point;
  DateOrder order = DateOrder::DayFirst;

  bool operator==(const ColumnFormat&) const = default;
};

struct TableColumn {
  std::string name;
  ColumnFormat format;

  bool operator==(const TableColumn&) const = default;
};

struct Cell {
  // As written, for a column of text. Otherwise trimmed.
  std::string_view text;
  // A Boolean, an integer that is not huge, days since 1970, or microseconds since then.
  std::int64_t integer = 0;
  double number = 0;
  // It is empty, or stands for a missing value in a column that is not text.
  bool is_null = false;
  // In a column of instants, it has no offset.
  bool is_local = false;
};

// Guesses the types from the first rows, and checks the guess while it gives the rows. So a table is nearly
// always read once, and only one row of it is held.
class TableReader {
 public:
  // The source is UTF-8. `usual_delimiter` is the one that its name suggests; spreadsheets save others under
  // the same name. The arguments must outlive the reader.
  static Result<std::unique_ptr<TableReader>> open(const TextSource& source, char usual_delimiter,
                                                   const TableChoices& choices, const Notify& notify);
  virtual ~TableReader() = default;

  virtual std::span<const TableColumn> columns() const = 0;

  // The next row, which lasts until the next call. Empty at the end.
  virtual Result<std::span<const Cell>> next() = 0;

  // Call it at the end. False if the guess was wrong: then drop the rows, and read them again under the new
  // columns. It fails where the cells could mean two things.
  virtual Result<bool> confirm() = 0;
};

}  // namespace sandboxd
