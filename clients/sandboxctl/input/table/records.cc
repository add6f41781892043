#include "clients/sandboxctl/input/table/records.h"

#include <algorithm>

#include "base/strings.h"

namespace sandboxd::cli {
namespace {

// Excel's own limit. It also bounds the memory that one line can take.
constexpr std::size_t kMostCells = 16384;

bool is_filled(const std::string& cell) {
  return !trim_cell(cell).empty();
}

}  // namespace

std::string_view trim_cell(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  for (cell = trim(cell);; cell = trim(cell)) {
    if (cell.starts_with(kNoBreakSpace)) {
      cell.remove_prefix(kNoBreakSpace.size());
    } else if (cell.ends_with(kNoBreakSpace)) {
      cell.remove_suffix(kNoBreakSpace.size());
    } else {
      return cell;
    }
  }
}

std::size_t Record::filled() const {
  return std::ranges::count_if(cells, is_filled);
}

std::size_t Record::span() const {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), is_filled);
}

void RecordReader::skip_to_line(std::size_t line) {
  while (line_ < line && !rest_.empty()) {
    rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    take_line_end();
  }
}

Result<bool> RecordReader::next(Record& record) {
  for (record.follows_blank_row = false; !rest_.empty() && line_ <= last_line_;
       record.follows_blank_row = true) {
    // Files that were joined keep their byte-order marks.
    if (constexpr std::string_view kMark = "\uFEFF"; rest_.starts_with(kMark))
      rest_.remove_prefix(kMark.size());
    record.line = line_;
    record.cells.clear();
    for (;; rest_.remove_prefix(1)) {
      if (record.cells.size() == kMostCells) {
        return failure("{}:{}: the row has more than {} cells", name_, line_, kMostCells);
      }
      RETURN_IF_FAILED(read_cell(record.cells.emplace_back()));
      if (!rest_.starts_with(delimiter_)) break;
    }
    take_line_end();
    if (record.span() > 0) return true;
  }
  return false;
}

Result<> RecordReader::read_cell(std::string& cell) {
  if (const std::string_view start = after_spaces(rest_); start.starts_with('"')) {
    auto read = read_quoted_cell(start.substr(1), cell);
    // Many writers of TSV never quote, so there a quotation mark may be the text's own.
    if (read || delimiter_ != '\t') return read;
  }
  cell.assign(rest_.begin(), std::ranges::find_if(rest_, [this](char byte) { return ends_cell(byte); }));
  rest_.remove_prefix(cell.size());
  return {};
}

Result<> RecordReader::read_quoted_cell(std::string_view inside, std::string& cell) {
  for (;;) {
    const std::size_t quote = inside.find('"');
    if (quote == std::string_view::npos) {
      return failure("{}:{}: the quotation mark that opens {} is never closed", name_, line_,
                     in_quotes(rest_));
    }
    cell += inside.substr(0, quote);
    inside.remove_prefix(quote + 1);
    if (!inside.starts_with('"')) break;
    cell += '"';
    inside.remove_prefix(1);
  }
  const std::string_view after = after_spaces(inside);
  if (!after.empty() && !ends_cell(after[0])) {
    return failure("{}:{}: text follows the quotation mark that closes {}; within a cell, write it twice",
                   name_, line_, in_quotes(cell));
  }
  line_ += line_at(cell, cell.size()) - 1;
  rest_ = after;
  return {};
}

std::string_view RecordReader::after_spaces(std::string_view text) const {
  while (delimiter_ != ' ' && text.starts_with(' ')) text.remove_prefix(1);
  return text;
}

void RecordReader::take_line_end() {
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  ++line_;
}

}  // namespace sandboxd::cli
