#include "tables/layout.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/strings.h"
#include "tables/numbers.h"

namespace sandboxd {
namespace {

constexpr std::string_view kDelimiters = "\t,;|";
constexpr std::size_t kSampledRecords = 200;

bool is_numeric(std::string_view cell) {
  return is_number(trim_cell(cell)) || is_digits(trim_cell(cell));
}

bool is_year(std::string_view cell) {
  const std::int64_t year = parse_integer(trim_cell(cell)).value_or(0);
  return year >= 1900 && year <= 2100;
}

bool has_number(const Record& record) {
  return std::ranges::any_of(record.cells, is_numeric);
}

// The start of the file, as one delimiter splits it.
struct Reading {
  RecordReader reader;
  std::vector<Record> records;
  std::size_t header = 0;
  // A later record that could as well be the header.
  std::optional<std::size_t> rival;
  // How many records fit the header, less those that lack the delimiter.
  std::int64_t fit = 0;

  std::size_t width() const { return records.empty() ? 0 : records[header].cells.size(); }
  bool is_table() const { return width() > 1 && (header == 0 || fit > 0); }
  auto merit() const { return std::tuple(is_table(), fit, reader.delimiter() == '\t', width()); }
};

// How many columns hold anything, among the records with the commonest number of cells.
std::size_t used_columns(const std::vector<Record>& records) {
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> count_and_span;
  for (const Record& record : records) {
    if (record.cells.size() == 1) continue;
    auto& [count, span] = count_and_span[record.cells.size()];
    ++count;
    span = std::max(span, record.span());
  }
  std::pair<std::size_t, std::size_t> commonest{0, 1};
  for (const auto& [cells, candidate] : count_and_span) commonest = std::max(commonest, candidate);
  return commonest.second;
}

void find_header(Reading& reading) {
  const std::vector<Record>& records = reading.records;
  const std::size_t columns = used_columns(records);
  const auto is_full = [columns](const Record& record) { return record.span() >= columns; };
  const auto is_title = [&](const Record& record) {
    return !is_full(record) &&
           (record.filled() == 1 || record.span() * 2 <= columns || record.cells[0].starts_with('#'));
  };
  const auto first = std::ranges::find_if_not(records, is_title);
  reading.header = first - records.begin();

  // A wider title, such as "Exported by, Ann", shows only by the row of names beneath it.
  const auto names = std::find_if(first + 1, records.end(), is_full);
  if (names == records.end() || names->filled() < columns || has_number(*names)) return;
  const bool heads_numbers = names + 1 != records.end() && has_number(names[1]);
  const bool set_apart =
      names->follows_blank_row && (names + 1 == records.end() || !names[1].follows_blank_row);
  if (set_apart && !is_full(*first)) {
    reading.header = names - records.begin();
  } else if (heads_numbers && (set_apart || !is_full(*first) || has_number(*first))) {
    reading.rival = names - records.begin();
  }
}

Reading read_with(const TextSource& source, char delimiter, std::size_t first_line,
                  const TableChoices& choices) {
  Reading reading{RecordReader(source, delimiter, choices.counts_rows)};
  reading.reader.skip_to_line(first_line);
  if (choices.last_line) reading.reader.stop_after_line(*choices.last_line);
  // A fault only ends the sample. If this delimiter is chosen, it is met again and reported.
  RecordReader sampler = reading.reader;
  for (Record record; reading.records.size() < kSampledRecords && sampler.next(record).value_or(false);) {
    reading.records.push_back(record);
  }
  if (reading.records.empty()) return reading;
  if (choices.has_header && !choices.header_line) find_header(reading);

  const Record& header = reading.records[reading.header];
  for (const Record& record : std::span(reading.records).subspan(reading.header)) {
    if (record.cells.size() == 1) {
      --reading.fit;
    } else if (record.cells.size() == header.cells.size() || record.span() == header.span()) {
      ++reading.fit;
    }
  }
  return reading;
}

// Excel's way to name the delimiter: a first line such as `sep=;`.
std::optional<char> declared_delimiter(std::string_view content) {
  if (content.starts_with('"')) content.remove_prefix(1);
  const std::string_view line = content.substr(0, content.find_first_of("\r\n"));
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  const bool only_padding =
      line.find_first_not_of(std::string{line[4], '"', ' '}, 4) == std::string_view::npos;
  return only_padding ? std::optional(line[4]) : std::nullopt;
}

Result<Reading> choose_delimiter(const TextSource& source, char usual_delimiter, const TableChoices& choices,
                                 const Notify& notify) {
  const auto declared = declared_delimiter(source.content);
  const std::size_t first_line = choices.header_line.value_or(declared ? 2 : 1);
  const auto known = choices.delimiter ? choices.delimiter : declared;
  Reading usual = read_with(source, known.value_or(usual_delimiter), first_line, choices);
  if (known || (usual_delimiter == '\t' && usual.is_table())) return usual;

  std::vector<Reading> readings;
  for (const char delimiter : kDelimiters)
    readings.push_back(read_with(source, delimiter, first_line, choices));
  std::ranges::stable_sort(readings, std::ranges::greater(), &Reading::merit);
  const Reading& best = readings[0];
  const Reading& second = readings[1];
  if (!best.is_table()) {
    // One column, in which a stray delimiter is no sign of a header.
    usual.header = 0;
    usual.rival.reset();
    return usual;
  }
  if (second.is_table() && second.fit == best.fit && best.reader.delimiter() != '\t') {
    const std::string doubt =
        text("{}: both '{}' and '{}' could separate the cells", source.place(best.records[best.header].line),
             best.reader.delimiter(), second.reader.delimiter());
    if (second.width() == best.width()) return failure("{}; give {}", doubt, source.option("delimiter"));
    notify(
        text("{}; took '{}', which {} changes", doubt, best.reader.delimiter(), source.option("delimiter")));
  }
  return best;
}

// "name" above "Smith, John" and "Doe, Jane", which also reads as a title above a table of two columns.
bool may_be_one_column(const Reading& reading) {
  if (reading.header != 1 || reading.reader.delimiter() != ',') return false;
  const Record& second = reading.records[1];
  return reading.records[0].cells.size() == 1 && !second.follows_blank_row && second.cells.size() > 1 &&
         second.cells[1].starts_with(' ') && std::ranges::none_of(reading.records, has_number);
}

// A number among the names means that they are a row of data. A year may head a column of other things.
Result<> check_header(const TextSource& source, const Reading& reading) {
  const Record& header = reading.records[reading.header];
  if (reading.rival) {
    return failure("{}: this line or line {} could be the header; give {} with the right one",
                   source.place(header.line), reading.records[*reading.rival].line,
                   source.option("header-line"));
  }
  const Record beneath =
      reading.header + 1 < reading.records.size() ? reading.records[reading.header + 1] : Record();
  for (std::size_t at = 0; at < header.cells.size(); ++at) {
    const std::string_view name = header.cells[at];
    if (!is_numeric(name) || (is_year(name) && at < beneath.cells.size() && !is_year(beneath.cells[at])))
      continue;
    return failure("{}: {} looks like data, not a column's name; give {}{}, or {} with the header's line",
                   source.place(header.line), in_quotes(name),
                   reading.header > 0 ? source.option("delimiter") + ", " : "", source.option("no-header"),
                   source.option("header-line"));
  }
  return {};
}

}  // namespace

Result<RecordReader> find_table(const TextSource& source, char usual_delimiter, const TableChoices& choices,
                                const Notify& notify) {
  auto reading = choose_delimiter(source, usual_delimiter, choices, notify);
  RETURN_IF_FAILED(reading);
  if (reading->records.empty() || !choices.has_header || choices.header_line) return reading->reader;
  RETURN_IF_FAILED(check_header(source, *reading));
  if (may_be_one_column(*reading)) {
    return failure(
        "{}: this line could be a title, or the name of the only column; give {}, or {} for one column",
        source.place(reading->records[0].line),
        source.option("header-line", std::to_string(reading->records[1].line)),
        source.option("delimiter", "tab"));
  }
  if (reading->header > 0) {
    const std::size_t line = reading->records[reading->header].line;
    notify(text("{}: took this line as the header, and what is above as a title; {} changes that",
                source.place(line), source.option("header-line")));
    reading->reader.skip_to_line(line);
  }
  return reading->reader;
}

}  // namespace sandboxd
