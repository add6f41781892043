#include "tables/records.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/operator.hpp>

#include "base/strings.h"

namespace sandboxd {
namespace {

namespace x3 = boost::spirit::x3;

// Excel's own limit. It also bounds the memory that one line can take.
constexpr std::size_t kMostCells = 16384;

// The grammar. Unlike RFC 4180's, it allows spaces around a quoted cell, and quotation marks in a bare one.
constexpr auto kQuote = x3::lit('"');
constexpr auto kQuotedText = *(~kQuote | (kQuote >> kQuote));
constexpr auto kLineEnd = -x3::lit('\r') >> -x3::lit('\n');

auto cell_end(char delimiter) {
  return x3::lit(delimiter) | x3::lit('\n') | x3::lit('\r');
}
auto bare_cell(char delimiter) {
  return *(!cell_end(delimiter) >> ~x3::lit('\n'));
}
auto padding(char delimiter) {
  return *(x3::lit(' ') - x3::lit(delimiter));
}

// Moves `at` past what matches, and gives that.
[[gnu::flatten]] std::string_view take(const char*& at, const char* end, const auto& rule) {
  const char* begin = at;
  const char* cursor = at;
  if (x3::parse(cursor, end, rule)) at = cursor;
  return {begin, at};
}

// What bare_cell matches, sixteen bytes at a time. A loop over bytes would mispredict the end of each cell.
std::string_view take_bare_cell(const char*& at, const char* end, char delimiter) {
  const char* begin = at;
  using Sixteen [[gnu::vector_size(16)]] = char;
  for (Sixteen bytes; end - at >= std::ptrdiff_t{sizeof bytes}; at += sizeof bytes) {
    std::memcpy(&bytes, at, sizeof bytes);
    const auto marks = reinterpret_cast<Sixteen>((bytes == delimiter) | (bytes == '\n') | (bytes == '\r'));
    const auto ends = static_cast<unsigned>(__builtin_ia32_pmovmskb128(marks));
    if (ends != 0) return {begin, at += std::countr_zero(ends)};
  }
  take(at, end, bare_cell(delimiter));
  return {begin, at};
}

std::string_view unescape(std::string_view quoted, Record& record) {
  if (!quoted.contains('"')) return quoted;
  std::string cell;
  for (std::size_t at = 0; at < quoted.size(); at += quoted[at] == '"' ? 2 : 1) cell += quoted[at];
  return *record.unescaped.emplace_back(std::make_shared<const std::string>(std::move(cell)));
}

bool is_filled(std::string_view cell) {
  return !trim_cell(cell).empty();
}

}  // namespace

std::string_view trim_spaces(std::string_view cell) {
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
  for (Record skipped; line_ < line && !rest_.empty();) {
    if (counts_rows_ && read_line(skipped)) continue;
    rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    take_line_end();
  }
}

Result<bool> RecordReader::next(Record& record) {
  for (record.follows_blank_row = false; !rest_.empty() && line_ <= last_line_;
       record.follows_blank_row = true) {
    RETURN_IF_FAILED(read_line(record));
    if (std::ranges::any_of(record.cells, is_filled)) return true;
  }
  return false;
}

Result<> RecordReader::read_line(Record& record) {
  // Files that were joined keep their byte-order marks.
  if (constexpr std::string_view kMark = "\uFEFF"; rest_.starts_with(kMark))
    rest_.remove_prefix(kMark.size());
  record.line = line_;
  record.cells.clear();
  record.unescaped.clear();
  const char* end = rest_.end();
  for (const char* at = rest_.begin();; ++at) {
    if (record.cells.size() == kMostCells)
      return failure("{}: the row has more than {} cells", source_->place(line_), kMostCells);
    if (at != end && (*at == '"' || *at == ' ')) {
      RETURN_IF_FAILED(read_unusual_cell(at, record));
    } else {
      const std::string_view cell = take_bare_cell(at, end, delimiter_);
      record.cells.emplace_back(cell.data(), cell.size());
    }
    if (at != end && *at == delimiter_) continue;
    rest_ = {at, end};
    take_line_end();
    return {};
  }
}

Result<> RecordReader::read_unusual_cell(const char*& at, Record& record) {
  const char* end = rest_.end();
  const char* after = at;
  if (!take(after, end, padding(delimiter_) >> kQuote).empty()) {
    const std::string_view quoted = take(after, end, kQuotedText);
    const bool is_closed = !take(after, end, kQuote >> padding(delimiter_)).empty();
    if (const char* next = after;
        is_closed && (after == end || !take(next, end, cell_end(delimiter_)).empty())) {
      record.cells.push_back(unescape(quoted, record));
      if (!counts_rows_) line_ += line_at(quoted, quoted.size()) - 1;
      at = after;
      return {};
    }
    // Many writers of TSV never quote, so there a quotation mark may be the text's own.
    if (delimiter_ != '\t' && !is_closed) {
      return failure("{}: the quotation mark that opens {} is never closed", source_->place(line_),
                     in_quotes(quoted));
    }
    if (delimiter_ != '\t') {
      return failure("{}: text follows the quotation mark that closes {}; within a cell, write it twice",
                     source_->place(line_), in_quotes(quoted));
    }
  }
  record.cells.push_back(take_bare_cell(at, end, delimiter_));
  return {};
}

void RecordReader::take_line_end() {
  const char* at = rest_.begin();
  rest_.remove_prefix(take(at, rest_.end(), kLineEnd).size());
  ++line_;
}

}  // namespace sandboxd
