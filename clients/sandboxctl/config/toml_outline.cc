#include "clients/sandboxctl/config/toml_outline.h"

#include <algorithm>

#include "base/strings.h"
#include "policy/config/toml.h"

namespace sandboxd::cli {
namespace {

// The parser counts lines and characters from 1, and does not count a byte-order mark.
class Offsets {
 public:
  explicit Offsets(std::string_view source)
      : source_(source), line_starts_{source.starts_with("\uFEFF") ? 3U : 0U} {
    for (std::size_t at = 0; at < source.size(); ++at) {
      if (source[at] == '\n') line_starts_.push_back(at + 1);
    }
  }

  Span of(const toml::node& node) const { return {at(node.source().begin), at(node.source().end)}; }

 private:
  std::size_t at(toml::source_position position) const {
    if (position.line == 0 || position.line > line_starts_.size()) return source_.size();
    std::size_t offset = line_starts_[position.line - 1];
    for (std::size_t column = 1; column < position.column; ++column)
      offset += utf8_character_length(source_.substr(offset));
    return offset;
  }

  std::string_view source_;
  std::vector<std::size_t> line_starts_;
};

void collect(const toml::table& table, const std::string& parent, const Offsets& offsets,
             std::vector<TomlNode>& nodes) {
  for (const auto& [key, node] : table) {
    TomlNode found{(parent.empty() ? "" : parent + '.') + std::string(key.str()), parent,
                   TomlNode::Kind::Value, offsets.of(node)};
    if (const auto* nested = node.as_table()) {
      found.kind = nested->is_inline() ? TomlNode::Kind::InlineTable : TomlNode::Kind::Table;
      collect(*nested, found.name, offsets, nodes);
    } else if (const auto* list = node.as_array()) {
      for (const toml::node& item : *list) found.items.push_back(offsets.of(item));
    }
    nodes.push_back(std::move(found));
  }
}

}  // namespace

std::vector<TomlNode> outline_toml(std::string_view toml_text) {
  std::vector<TomlNode> nodes;
  if (const toml::parse_result parsed = toml::parse(toml_text))
    collect(parsed.table(), "", Offsets(toml_text), nodes);
  std::ranges::sort(nodes, {}, [](const TomlNode& node) { return node.span.begin; });
  return nodes;
}

}  // namespace sandboxd::cli
