#include "supervisor/api/tools/notation.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/strings.h"
#include "ipc/json/text.h"

namespace sandboxd {
namespace {

constexpr std::size_t kLongestDescription = 4000;
constexpr std::size_t kLongestTypeName = 64;
constexpr std::size_t kMostPathSteps = 5;

bool is_letter_or_digit(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0;
}

bool starts_with_digit(std::string_view name) {
  return !name.empty() && name.front() >= '0' && name.front() <= '9';
}

}  // namespace

TypedTool::TypedTool(const ToolEntry& entry) : name(entry.name) {
  const std::string whole = json_string(entry.description).value_or("");
  const std::string_view kept = utf8_prefix(whole, kLongestDescription);
  for (const std::string_view line : split(kept, "\r\n")) {
    if (!trim(line).empty()) description.push_back(printable(trim(line)));
  }
  if (kept.size() < whole.size()) description.emplace_back("[The description was cut here.]");
  if (entry.needs_approval) description.emplace_back("Each call waits for approval, and may be refused.");
  if (!entry.input_schema.empty()) input = read_schema(entry.input_schema);
  if (!entry.output_schema.empty()) output = read_schema(entry.output_schema);
}

bool is_identifier(std::string_view name) {
  return !name.empty() && !starts_with_digit(name) &&
         std::ranges::all_of(name, [](char each) { return each == '_' || is_letter_or_digit(each); });
}

std::string pascal_case(std::string_view name) {
  std::string joined;
  for (bool starts_word = true; const char character : name) {
    const bool is_kept = is_letter_or_digit(character);
    if (is_kept) joined += starts_word ? static_cast<char>(std::toupper(character)) : character;
    starts_word = !is_kept;
  }
  return joined;
}

std::string prefix_lines(std::string_view lines, std::string_view prefix) {
  std::string prefixed;
  while (!lines.empty()) {
    const std::size_t length = std::min(lines.find('\n'), lines.size() - 1) + 1;
    if (lines.front() != '\n') prefixed += prefix;
    prefixed += lines.substr(0, length);
    lines.remove_prefix(length);
  }
  return prefixed;
}

std::string TypeNames::take(std::string_view wanted) {
  // No name in Pascal case has an underscore, so one that is made here is nobody else's.
  std::string name(wanted.substr(0, kLongestTypeName));
  if (name.empty() || starts_with_digit(name)) name.insert(0, "Tool");
  const int uses = ++uses_[name];
  return uses == 1 ? name : text("{}_{}", name, uses);
}

std::vector<std::string> TypeNames::take_for(const Schema& schema, std::string_view tool,
                                             std::string_view role) {
  std::vector<std::string> names;
  names.reserve(schema.definitions.size());
  for (const Schema::Definition& definition : schema.definitions) {
    const std::string own = pascal_case(definition.name);
    names.push_back(take(pascal_case(tool) + (own.empty() ? std::string(role) : own)));
  }
  return names;
}

ToolPath path_of_tool(std::string_view name) {
  const std::vector<std::string_view> steps = split(name, ".");
  if (steps.size() > kMostPathSteps || std::ssize(steps) != std::ranges::count(name, '.') + 1)
    return {std::string(name)};
  return {steps.begin(), steps.end()};
}

}  // namespace sandboxd
