#include "clients/sandboxctl/input/table_json.h"

#include <ctime>

#include "ipc/json/text.h"
#include "ipc/json/writer.h"
#include "tables/dates.h"
#include "tables/numbers.h"

namespace sandboxd::cli {
namespace {

std::string iso_text(const Cell& cell, ColumnType type) {
  constexpr std::int64_t kInSecond = 1'000'000;
  const std::int64_t microseconds = cell.integer * (type == ColumnType::Date ? kMicrosecondsInDay : 1);
  const std::int64_t fraction = (microseconds % kInSecond + kInSecond) % kInSecond;
  const std::time_t seconds = (microseconds - fraction) / kInSecond;
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  std::string day = text("{:04}-{:02}-{:02}", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
  if (type == ColumnType::Date) return day;
  return text("{}T{:02}:{:02}:{:02}{}{}", day, parts.tm_hour, parts.tm_min, parts.tm_sec,
              fraction == 0 ? "" : text(".{:06}", fraction), cell.is_local ? "" : "Z");
}

void append_cell(std::string& json, const Cell& cell, ColumnFormat format) {
  if (format.type == ColumnType::Text || format.type == ColumnType::Empty) {
    append_json_string(json, cell.text);
  } else if (cell.is_null) {
    json += "null";
  } else if (format.type == ColumnType::Boolean) {
    json += cell.integer != 0 ? "true" : "false";
  } else if (format.type >= ColumnType::Date) {
    append_json_string(json, iso_text(cell, format.type));
  } else {
    // With the digits that were written.
    json += read_number(cell.text, format.mark).value_or("null");
  }
}

Result<std::string> write_rows(TableReader& table, std::string_view file_name, bool has_names) {
  const auto columns = table.columns();
  const bool is_like_tag = columns.size() == 1 && is_tag_name(columns[0].name);
  std::string json = "[";
  for (;;) {
    const auto cells = table.next();
    RETURN_IF_FAILED(cells);
    if (cells->empty()) return std::move(json += ']');
    if (json.size() > 1) json += ',';
    json += is_like_tag ? R"({"$literal":{)" : has_names ? "{" : "[";
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (at > 0) json += ',';
      if (has_names) {
        append_json_string(json, columns[at].name);
        json += ':';
      }
      append_cell(json, (*cells)[at], columns[at].format);
    }
    json += is_like_tag ? "}}" : has_names ? "}" : "]";
    if (std::ssize(json) > kLargestDataJson)
      return failure("{} is larger than {} as JSON", file_name, format_size(kLargestDataJson));
  }
}

}  // namespace

Result<std::string> table_as_json(const InputFile& file, char usual_delimiter, const TableChoices& choices,
                                  const Notify& notify) {
  const TextSource source{file.name, file.content};
  const auto table = TableReader::open(source, usual_delimiter, choices, notify);
  RETURN_IF_FAILED(table);
  for (;;) {
    auto json = write_rows(**table, file.name, choices.has_header);
    RETURN_IF_FAILED(json);
    const auto is_right = (*table)->confirm();
    RETURN_IF_FAILED(is_right);
    if (*is_right) return json;
  }
}

}  // namespace sandboxd::cli
