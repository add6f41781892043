#include "clients/sandboxctl/input/data.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "clients/sandboxctl/input/encoding.h"
#include "clients/sandboxctl/input/json_data.h"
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

// Data that was pasted from a chat keeps its Markdown fence. Every line stays where it was.
void remove_fence(std::string& content) {
  constexpr std::string_view kFence = "```";
  const std::string_view fenced = trim(content);
  const std::size_t opening_end = fenced.find_first_of("\r\n");
  if (!fenced.starts_with(kFence) || !fenced.ends_with(kFence) || opening_end == std::string_view::npos)
    return;
  const std::size_t begin = fenced.begin() - content.data();
  content.erase(begin + fenced.size() - kFence.size());
  content.erase(begin, opening_end);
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

  // DOS's end-of-file mark, which `copy a+b` still appends.
  if (decoded->content.ends_with('\x1A')) decoded->content.pop_back();
  remove_fence(decoded->content);
  if (!format && !looks_like_json(decoded->content)) return unknown_format;
  if (format == DataFormat::Csv) return read_table(*decoded, ',', choices.table, notify);
  if (format == DataFormat::Tsv) return read_table(*decoded, '\t', choices.table, notify);
  return format == DataFormat::JsonLines ? read_json_lines(*decoded, notify) : read_json(*decoded, notify);
}

}  // namespace sandboxd::cli
