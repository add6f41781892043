#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clients/sandboxctl/input/file.h"

namespace sandboxd::cli {

enum class DecimalMark : std::uint8_t { Point, Comma };

enum class ShortRows : std::uint8_t { Refuse, Pad, Skip };

// What the user said about a table. The rest is found from its content.
struct TableChoices {
  std::optional<char> delimiter;
  bool has_header = true;
  std::optional<std::size_t> header_line;
  // No row starts after it.
  std::optional<std::size_t> last_line;
  std::optional<DecimalMark> decimal;
  ShortRows short_rows = ShortRows::Refuse;
  // By name, or by number from 1 where there is no header. "*" is every column.
  std::vector<std::string> text_columns;

  bool operator==(const TableChoices&) const = default;
};

// The rows of a UTF-8 table, as a JSON array of objects. `usual_delimiter` is the one that the file's name
// suggests; spreadsheets save others under the same name.
Result<std::string> read_table(const InputFile& file, char usual_delimiter, const TableChoices& choices,
                               const Notify& notify);

}  // namespace sandboxd::cli
