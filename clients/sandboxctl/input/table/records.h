#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clients/sandboxctl/input/file.h"

namespace sandboxd::cli {

// Without the spaces around it, no-break spaces too.
std::string_view trim_cell(std::string_view cell);

struct Record {
  // Where it starts. A quoted cell may go on over more lines.
  std::size_t line = 0;
  bool follows_blank_row = false;
  std::vector<std::string> cells;

  // How many cells are not blank, and how many there are up to the last of those.
  std::size_t filled() const;
  std::size_t span() const;
};

// Splits a table as RFC 4180 does, with any delimiter and any line ends. A copy reads on by itself.
// The file must outlive it.
class RecordReader {
 public:
  RecordReader(const InputFile& file, char delimiter)
      : name_(file.name), rest_(file.content), delimiter_(delimiter) {}

  // Passes over whole lines, whatever they hold, until `line` is next.
  void skip_to_line(std::size_t line);

  // No record will start after `line`.
  void stop_after_line(std::size_t line) { last_line_ = line; }

  // Reads the next record that is not blank. False at the end.
  Result<bool> next(Record& record);

  char delimiter() const { return delimiter_; }

 private:
  Result<> read_cell(std::string& cell);
  Result<> read_quoted_cell(std::string_view inside, std::string& cell);
  bool ends_cell(char byte) const { return byte == delimiter_ || byte == '\n' || byte == '\r'; }
  std::string_view after_spaces(std::string_view text) const;
  void take_line_end();

  std::string_view name_;
  std::string_view rest_;
  char delimiter_;
  std::size_t line_ = 1;
  std::size_t last_line_ = std::string_view::npos;
};

}  // namespace sandboxd::cli
