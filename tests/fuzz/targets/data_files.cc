// Whatever a data file holds, sandboxctl makes one line of JSON from it or says why not. JSON keeps its
// value, the encoding makes no difference, and cells that were written as RFC 4180 says are read back.

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "clients/sandboxctl/input/data.h"
#include "ipc/json/bytes_tag.h"
#include "tables/records.h"
#include "tests/fuzz/support/reference_json.h"
#include "tests/fuzz/support/target.h"

namespace sandboxd::fuzz {
namespace {

using namespace cli;

Result<std::string> read_data(std::string_view content, const DataChoices& choices) {
  auto json = data_as_json({"data", std::string(content)}, choices, [](std::string_view) {});
  require(json ? is_json_on_one_line(*json) : !json.error().empty());
  return json;
}

// Nothing unless `content` is ASCII without a NUL.
std::optional<std::string> as_utf16(std::string_view content) {
  std::string wide = "\xFE\xFF";
  for (const char byte : content) {
    if (byte == '\0' || (byte & 0x80) != 0) return std::nullopt;
    wide += {'\0', byte};
  }
  return wide;
}

// The input's hash chooses, so that a seed is a plain file.
TableChoices some_table_choices(std::string_view input) {
  std::size_t bits = std::hash<std::string_view>()(input);
  const auto below = [&](std::size_t count) { return std::exchange(bits, bits / count) % count; };
  TableChoices choices{.has_header = below(4) > 0, .short_rows = static_cast<ShortRows>(below(3))};
  if (below(3) == 0) choices.delimiter = ",;\t| "[below(5)];
  if (below(4) == 0) choices.header_line = 1 + below(4);
  if (below(4) == 0) choices.last_line = 1 + below(8);
  if (below(3) == 0) choices.decimal = static_cast<DecimalMark>(below(2));
  if (below(3) == 0) choices.date_order = static_cast<DateOrder>(below(3));
  if (below(4) == 0) choices.text_columns = {std::array{"*", "1", "a"}[below(3)]};
  return choices;
}

void check_cells_are_read_back(std::string_view input) {
  std::vector<std::string_view> cells{"first"};
  InputFile file{"data", "first"};
  for (const std::string_view cell : split(input, "|")) {
    cells.emplace_back(cell);
    file.content += ",\"";
    for (const char byte : cell) file.content.append(byte == '"' ? 2 : 1, byte);
    file.content += '"';
  }
  const TextSource source{file.name, file.content};
  RecordReader reader(source, ',');
  Record record;
  require(reader.next(record) == true && record.cells == cells && reader.next(record) == false);
}

}  // namespace

void test_input(std::string_view input) {
  using enum DataFormat;
  const auto wide = as_utf16(input);
  for (const DataChoices& choices :
       std::vector<DataChoices>{{},
                                {Json},
                                {JsonLines},
                                {Text},
                                {Csv},
                                {Tsv},
                                {.format = Csv, .table = some_table_choices(input)}}) {
    const auto json = read_data(input, choices);
    // Bytes that begin like an archive are refused as one.
    if (wide && !input.starts_with("PK")) require(read_data(*wide, choices) == json);
    if (choices.format != Json) continue;
    if (const auto value = reference_value(input)) require(json && reference_value(*json) == value);
  }
  require(from_bytes_tag(read_data(input, {Bytes}).value()) == input);
  check_cells_are_read_back(input);
}

}  // namespace sandboxd::fuzz
