#include "clients/sandboxctl/config/toml_removal.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "clients/sandboxctl/config/toml_outline.h"
#include "clients/sandboxctl/config/toml_values.h"

namespace sandboxd::cli {
namespace {

// The lines that hold `span`, less a comment at their end.
Span lines_around(std::string_view source, Span span) {
  const std::size_t begin = std::max<std::size_t>(source.substr(0, span.begin).rfind('\n') + 1,
                                                  source.starts_with("\uFEFF") ? 3 : 0);
  const std::size_t end = std::min(source.find_first_of("#\n", span.end), source.size());
  if (source.substr(end).starts_with('#')) return {source.find_first_not_of(" \t", begin), end};
  return {begin, std::min(end + 1, source.size())};
}

// What would have to go if `span` were the value of an inline table's member, for each place where its key
// might start.
std::vector<Span> members_around(std::string_view source, Span span) {
  std::vector<Span> members;
  const std::size_t next = source.find_first_not_of(" \t", span.end);
  for (std::size_t after = span.begin; after > 0 && source[after - 1] != '\n'; --after) {
    const std::size_t at = after - 1;
    if (source[at] == ',') members.push_back({at, span.end});
    if (source[at] == '{')
      members.push_back({at + 1, next < source.size() && source[next] == ',' ? next + 1 : span.end});
  }
  return members;
}

// A cut is taken only if the parser then reads the same settings as before but for this one.
std::optional<std::string> without_node(std::string_view source, const TomlNode& node) {
  auto wanted = values_in(source);
  if (wanted) wanted->erase(node.name);
  std::vector<Span> cuts = members_around(source, node.span);
  cuts.push_back(lines_around(source, node.span));
  for (const Span cut : cuts) {
    std::string candidate = std::string(source).erase(cut.begin, cut.end - cut.begin);
    if (values_in(candidate) == wanted) return candidate;
  }
  return std::nullopt;
}

}  // namespace

bool is_within(std::string_view name, std::string_view key_or_table) {
  return name == key_or_table || name.starts_with(text("{}.", key_or_table));
}

Result<std::string> without_settings(std::string toml_text, std::string_view key_or_table) {
  for (;;) {
    auto nodes = outline_toml(toml_text);
    std::erase_if(nodes, [&](const TomlNode& node) { return !is_within(node.name, key_or_table); });
    if (nodes.empty()) return toml_text;
    // The longest name is that of a value, or of a table that has been emptied.
    const TomlNode& innermost =
        *std::ranges::max_element(nodes, {}, [](const TomlNode& node) { return node.name.size(); });
    auto edited = without_node(toml_text, innermost);
    if (!edited || *edited == toml_text)
      return failure("cannot remove {} without changing another setting: edit the file by hand",
                     innermost.name);
    toml_text = std::move(*edited);
  }
}

}  // namespace sandboxd::cli
