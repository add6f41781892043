#include "supervisor/api/tools/entries.h"

#include <array>

#include "base/strings.h"
#include "ipc/json/text.h"

namespace sandboxd {
namespace {

constexpr std::size_t kLongestToolName = 256;
constexpr std::size_t kLargestEntry = 256 * kKiB;
constexpr std::size_t kMostEntries = 65'536;
// An object takes several times as long to read as a name.
constexpr std::size_t kMostObjects = 10'000;
constexpr auto kEntryKeys =
    std::to_array<std::string_view>({"name", "description", "inputSchema", "outputSchema", "needsApproval"});

// Each error follows the entry's place, as in "tools[3]".
Result<> read_member(ToolEntry& entry, std::string_view key, std::string_view value) {
  if (key == "name") {
    entry.name = json_string(value).value_or("");
  } else if (key == "description") {
    if (!value.starts_with('"')) return failure(".description must be a string");
    entry.description = value;
  } else if (key == "needsApproval") {
    if (!json_boolean(value)) return failure(".needsApproval must be true or false");
    entry.needs_approval = value == "true";
  } else if (key == "inputSchema" || key == "outputSchema") {
    if (!value.starts_with('{') && !json_boolean(value)) return failure(".{} must be a JSON Schema", key);
    (key == "inputSchema" ? entry.input_schema : entry.output_schema) = value;
  } else {
    const std::string_view shown = utf8_prefix(key, 100);
    return failure(R"( has the unknown member "{}"; the nearest is "{}")", shown,
                   nearest_name(shown, kEntryKeys));
  }
  return {};
}

Result<ToolEntry> read_entry(std::string_view json) {
  ToolEntry entry{.name = json_string(json).value_or("")};
  if (const auto members = json_object_members(json, kEntryKeys.size() + 1)) {
    for (const auto& [key, value] : *members) {
      if (value != "null") RETURN_IF_FAILED(read_member(entry, key, value));
    }
    if (members->size() > kEntryKeys.size()) return failure(" has too many members");
  }
  if (entry.name.empty() || entry.name.size() > kLongestToolName)
    return failure(" must be a name of 1 to {} bytes, or an object with such a name", kLongestToolName);
  return entry;
}

}  // namespace

std::optional<SharedText> read_tool_list(Params& params, std::int64_t max_bytes, std::string_view advice) {
  const JsonText* list = params.raw("tools");
  if (list == nullptr || list->text.view() == "null") return std::nullopt;
  if (!list->text.view().starts_with('[')) {
    params.reject("tools must be an array of names, or of objects with a name");
  } else if (std::cmp_greater(list->text.size(), max_bytes)) {
    params.reject(text("tools is larger than {}{}", format_size(max_bytes), advice));
  } else {
    return list->text;
  }
  return std::nullopt;
}

ToolEntries::ToolEntries(std::string_view list) : rest_(trim(list.substr(1, list.size() - 2))) {}

Result<ToolEntry> ToolEntries::next() {
  const std::size_t index = count_++;
  if (index == kMostEntries) return failure("tools has more than {} entries", kMostEntries);
  // It stops at the comma after one value, or a few bytes short of an end that cuts a token.
  JsonScanner scanner;
  scanner.scan(rest_.substr(0, kLargestEntry + kKiB));
  if (scanner.offset() > kLargestEntry)
    return failure("tools[{}] is larger than {}", index, format_size(kLargestEntry));
  const std::string_view json = trim(rest_.substr(0, scanner.offset()));
  rest_.remove_prefix(std::min(scanner.offset() + 1, rest_.size()));
  if (json.starts_with('{') && ++object_count_ > kMostObjects)
    return failure("tools has more than {} objects", kMostObjects);
  auto entry = read_entry(json);
  if (!entry) return failure("tools[{}]{}", index, entry.error());
  return entry;
}

}  // namespace sandboxd
