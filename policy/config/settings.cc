#include "policy/config/settings.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/strings.h"
#include "policy/config/toml.h"

namespace sandboxd {
namespace {

std::optional<std::string> scalar_text(const toml::node& node) {
  if (const auto* string = node.as_string()) return string->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return text("{}", number->get());
  if (const auto* boolean = node.as_boolean()) return boolean->get() ? "true" : "false";
  return std::nullopt;
}

Result<Setting> to_setting(const std::string& name, const toml::node& node, const std::string& origin) {
  if (const auto value = scalar_text(node)) return Setting{name, *value, false, origin};
  const auto unusable = [&] {
    return failure("{}: {} must be a string, a number, a boolean or a list of them", origin, printable(name));
  };
  if (!node.is_array()) return unusable();
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) {
    const auto value = scalar_text(item);
    if (!value || value->contains('\n')) return unusable();
    items.push_back(*value);
  }
  return Setting{name, join(items, "\n"), true, origin};
}

Result<> collect(const toml::table& table, const std::string& prefix, const std::string& file_name,
                 std::multimap<std::uint32_t, Setting>& by_line) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    if (const auto* nested = node.as_table()) {
      RETURN_IF_FAILED(collect(*nested, name + '.', file_name, by_line));
      continue;
    }
    const std::uint32_t line = node.source().begin.line;
    auto setting = to_setting(name, node, text("{}:{}", file_name, line));
    RETURN_IF_FAILED(setting);
    by_line.emplace(line, std::move(*setting));
  }
  return {};
}

// By its first letters, the parser takes a bare word for a boolean (`text`), a float (`info`) and so on.
bool may_lack_quotes(std::string_view description) {
  constexpr std::array kSigns{"key-value pair", "value type", "integer", "floating-point", "boolean"};
  return !description.contains("redefine") &&
         std::ranges::any_of(kSigns, [&](const char* sign) { return description.contains(sign); });
}

}  // namespace

Result<std::vector<Setting>> parse_settings(std::string_view toml_text, const std::string& file_name) {
  if (toml_text.substr(0, 4).contains('\0')) {
    return failure("{}:1: the file is UTF-16 or not text, and TOML is UTF-8: save it as UTF-8", file_name);
  }
  const toml::parse_result parsed = toml::parse(toml_text);
  if (!parsed) {
    return failure("{}:{}: {}{}", file_name, parsed.error().source().begin.line,
                   printable(parsed.error().description()),
                   may_lack_quotes(parsed.error().description())
                       ? " (text, durations and sizes need quotes: timeout = \"5s\")"
                       : "");
  }
  std::multimap<std::uint32_t, Setting> by_line;
  RETURN_IF_FAILED(collect(parsed.table(), "", file_name, by_line));
  std::vector<Setting> settings;
  settings.reserve(by_line.size());
  for (auto& [line, setting] : by_line) settings.push_back(std::move(setting));
  return settings;
}

Result<Setting> parse_assignment(std::string_view assignment) {
  const std::string origin = "--set";
  const auto equals = assignment.find('=');
  if (equals == std::string_view::npos)
    return failure("--set: \"{}\" is not KEY=VALUE", printable(assignment));
  const std::string name(trim(assignment.substr(0, equals)));
  const std::string value(trim(assignment.substr(equals + 1)));
  if (value.starts_with('[') || value.starts_with('"') || value.starts_with('\'')) {
    if (const auto parsed = toml::parse("value = " + value))
      return to_setting(name, *parsed["value"].node(), origin);
  }
  return Setting{name, value, false, origin};
}

}  // namespace sandboxd
