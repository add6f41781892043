#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sandboxd::cli {

// Byte offsets into a text.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct TomlNode {
  enum class Kind : std::uint8_t { Value, Table, InlineTable };

  // The keys that lead to it, joined by dots, as settings are named.
  std::string name;
  // The name of the table that holds it; empty for the root.
  std::string parent;
  Kind kind;
  // A value, an inline table with its braces, or a table's header.
  Span span;
  // Of a list.
  std::vector<Span> items;
};

// Where each value and table of a valid TOML text is, in the order of the text.
std::vector<TomlNode> outline_toml(std::string_view toml_text);

}  // namespace sandboxd::cli
