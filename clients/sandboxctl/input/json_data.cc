#include "clients/sandboxctl/input/json_data.h"

#include <algorithm>

#include "base/strings.h"
#include "ipc/json/scanner.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

constexpr std::string_view kJsonSpaces = " \t\r\n";

// Names the habits of other languages that most often break a JSON file.
std::string_view likely_cause(std::string_view before, std::string_view after) {
  const auto starts = [after](auto... prefixes) { return (after.starts_with(prefixes) || ...); };
  if (starts("]", "}") && trim(before).ends_with(',')) return "; JSON allows no comma after the last entry";
  if (starts("//", "/*", "#")) return "; JSON has no comments";
  if (starts("'", "\u201C", "\u201D", "\u2018")) return "; JSON strings take straight double quotes";
  if (starts("NaN", "Infinity", "undefined", "None")) return "; write null for a missing value";
  if (starts("True", "False")) return "; write true and false in lower case";
  if (starts("\u00A0")) return "; that is a no-break space";
  return "";
}

std::unexpected<std::string> syntax_failure(const InputFile& file, std::size_t offset,
                                            std::string_view error) {
  const std::string_view before = std::string_view(file.content).substr(0, offset);
  const std::string_view after = std::string_view(file.content).substr(offset);
  const std::string_view line_before = before.substr(before.find_last_of("\r\n") + 1);
  const std::string_view line_after = after.substr(0, after.find_first_of("\r\n"));
  const auto column = 1 + std::ranges::count_if(line_before, [](char byte) { return (byte & 0xC0) != 0x80; });
  return failure("{}:{}:{}: not JSON: {}{}{}", file.name, line_at(file.content, offset), column,
                 error.substr(0, error.rfind(" at byte ")),
                 line_after.empty() ? "" : " at " + in_quotes(line_after), likely_cause(before, after));
}

// Checked JSON has line breaks only between its tokens.
std::string on_one_line(std::string json) {
  std::erase_if(json, [](char byte) { return byte == '\r' || byte == '\n'; });
  return json;
}

// The value that starts at `begin`, and ends its line no later than `end`.
Result<std::string_view> value_at(const InputFile& file, std::size_t begin, std::size_t end) {
  std::string_view rest = std::string_view(file.content).substr(begin, end - begin);
  rest = rest.substr(0, rest.find_last_not_of(kJsonSpaces) + 1);
  JsonScanner scanner;
  const auto scanned = scanner.finish(rest);
  if (scanned) return rest;
  const std::string_view value = rest.substr(0, scanner.offset());
  const std::size_t value_end = value.find_last_not_of(kJsonSpaces) + 1;
  const bool ends_line = value.find_first_of("\r\n", value_end) != std::string_view::npos;
  if (ends_line && check_json(value)) return value.substr(0, value_end);
  return syntax_failure(file, begin + scanner.offset(), scanned.error());
}

// Files that were joined keep their byte-order marks.
std::size_t next_value(std::string_view text, std::size_t from) {
  constexpr std::string_view kMark = "\uFEFF";
  for (;; from += kMark.size()) {
    from = std::min(text.find_first_not_of(kJsonSpaces, from), text.size());
    if (!text.substr(from).starts_with(kMark)) return from;
  }
}

}  // namespace

Result<std::string> read_json(const InputFile& file, const Notify& notify) {
  const std::size_t begin = next_value(file.content, 0);
  if (begin == file.content.size()) return failure("{} is empty, and so is not JSON", file.name);
  const auto first = value_at(file, begin, file.content.size());
  RETURN_IF_FAILED(first);
  const std::size_t second = next_value(file.content, begin + first->size());
  if (second == file.content.size()) return on_one_line(std::string(*first));
  auto values = read_json_lines(file, notify);
  RETURN_IF_FAILED(values);
  notify(text("{}:{}: a second value starts here, so the file is read as JSON Lines, into an array",
              file.name, line_at(file.content, second)));
  return values;
}

Result<std::string> read_json_lines(const InputFile& file, const Notify& notify) {
  const std::string_view content = file.content;
  const auto line_end = [&](std::size_t at) {
    return std::min(content.find_first_of("\r\n", at), content.size());
  };
  std::size_t at = next_value(content, 0);
  // Holding values to one line puts the blame for a truncated one on its own line, not the next.
  const bool spans_lines = !value_at(file, at, line_end(at));
  JsonArray values;
  while (at < content.size()) {
    const auto value = value_at(file, at, spans_lines ? content.size() : line_end(at));
    RETURN_IF_FAILED(value);
    if (value->starts_with('[') && value->size() == trim(content).size()) {
      notify(
          text("{}: the file is one array, which as JSON Lines is one row; --data-format json gives the "
               "array itself",
               file.name));
    }
    values.add(RawJson{*value});
    at = next_value(content, at + value->size());
  }
  return on_one_line(std::move(values).str());
}

}  // namespace sandboxd::cli
