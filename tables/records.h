#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tables/source.h"

namespace sandboxd {

std::string_view trim_spaces(std::string_view cell);

// Without the spaces around it, no-break spaces too.
inline std::string_view trim_cell(std::string_view cell) {
  // As a signed char, every byte of a no-break space is below a space too.
  return cell.empty() || (cell.front() > ' ' && cell.back() > ' ') ? cell : trim_spaces(cell);
}

struct Record {
  // Where it starts. A quoted cell may go on over more lines.
  std::size_t line = 0;
  bool follows_blank_row = false;
  // Views of the source, or of `unescaped` for those that had a doubled quotation mark.
  std::vector<std::string_view> cells;
  std::vector<std::shared_ptr<const std::string>> unescaped;

  // How many cells are not blank, and how many there are up to the last of those.
  std::size_t filled() const;
  std::size_t span() const;
};

// Splits a table as RFC 4180 does, with any delimiter and any line ends. A copy reads on by itself.
// The source must outlive it.
class RecordReader {
 public:
  // With `counts_rows`, a line break within a cell starts no new line, as in a spreadsheet.
  RecordReader(const TextSource& source, char delimiter, bool counts_rows = false)
      : source_(&source), rest_(source.content), delimiter_(delimiter), counts_rows_(counts_rows) {}

  // Passes over whole lines, whatever they hold, until `line` is next.
  void skip_to_line(std::size_t line);

  // No record will start after `line`.
  void stop_after_line(std::size_t line) { last_line_ = line; }

  // Reads the next record that is not blank. False at the end.
  Result<bool> next(Record& record);

  char delimiter() const { return delimiter_; }

 private:
  Result<> read_line(Record& record);
  // For a cell that may be quoted. `at` moves to its end.
  Result<> read_unusual_cell(const char*& at, Record& record);
  void take_line_end();

  const TextSource* source_;
  std::string_view rest_;
  char delimiter_;
  bool counts_rows_;
  std::size_t line_ = 1;
  std::size_t last_line_ = std::string_view::npos;
};

}  // namespace sandboxd
