#include "clients/sandboxctl/input/data.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "clients/sandboxctl/input/json_data.h"
#include "clients/sandboxctl/input/table_json.h"
#include "ipc/json/bytes_tag.h"
#include "ipc/json/scanner.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

constexpr auto kExtensions = std::to_array<std::pair<std::string_view, DataFormat>>({
    {"json", DataFormat::Json},
    {"jsonl", DataFormat::JsonLines},
    {"ndjson", DataFormat::JsonLines},
    {"csv", DataFormat::Csv},
    {"tsv", DataFormat::Tsv},
    {"tab", DataFormat::Tsv},
    {"txt", DataFormat::Text},
    {"md", DataFormat::Text},
    {"log", DataFormat::Text},
});

std::optional<DataFormat> format_from_name(std::string_view name) {
  const std::string extension = extension_of(name);
  const auto* known =
      std::ranges::find_if(kExtensions, [&](const auto& it) { return it.first == extension; });
  return known == kExtensions.end() ? std::nullopt : std::optional(known->second);
}

bool looks_like_json(std::string_view content) {
  content = trim(content);
  return content.starts_with('{') || content.starts_with('[') || check_json(content);
}

}  // namespace

Result<std::string> data_as_json(InputFile file, const DataChoices& choices, const Notify& notify) {
  auto format = choices.format ? choices.format : format_from_name(file.name);
  const bool is_table = format == DataFormat::Csv || format == DataFormat::Tsv;
  if (!is_table && choices.table != TableChoices()) {
    if (choices.format || (format && format != DataFormat::Text)) {
      return failure("{} is not read as a table, so the table options do not apply", file.name);
    }
    format = DataFormat::Csv;
  }
  if (format == DataFormat::Bytes) return to_bytes_tag(file.content);

  const auto unknown_format =
      failure("cannot tell the format of {}; give --data-format with json, jsonl, csv, tsv, text or bytes",
              file.name);
  auto decoded =
      decode_text(std::move(file), {choices.encoding, "name the encoding with --data-encoding"}, notify);
  if (!decoded) return format ? failure("{}", decoded.error()) : unknown_format;
  if (format == DataFormat::Text) return quote_json(decoded->content);

  if (const std::string_view inner = without_wrapping(decoded->content);
      inner.size() != decoded->content.size())
    decoded->content = std::string(inner);
  if (!format && !looks_like_json(decoded->content)) return unknown_format;
  if (format == DataFormat::Csv) return table_as_json(*decoded, ',', choices.table, notify);
  if (format == DataFormat::Tsv) return table_as_json(*decoded, '\t', choices.table, notify);
  return format == DataFormat::JsonLines ? read_json_lines(*decoded, notify) : read_json(*decoded, notify);
}

}  // namespace sandboxd::cli
