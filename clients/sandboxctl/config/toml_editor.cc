#include "clients/sandboxctl/config/toml_editor.h"

#include <optional>
#include <ranges>

#include "base/strings.h"
#include "clients/sandboxctl/config/toml_values.h"

namespace sandboxd::cli {
namespace {

using Edited = std::optional<std::string>;

// Each try costs a parse of the whole file.
constexpr int kMostNeighbours = 8;

std::vector<std::string> key_parts(std::string_view name, const std::string& entry) {
  const std::size_t at = entry.empty() ? std::string_view::npos : name.find('.' + entry + '.');
  std::vector<std::string> parts;
  for (const std::string_view part : split(name.substr(0, at), ".")) parts.emplace_back(part);
  if (at == std::string_view::npos) return parts;
  parts.push_back(entry);
  for (const std::string_view part : split(name.substr(at + entry.size() + 1), ".")) parts.emplace_back(part);
  return parts;
}

// A key as it stands in a comment or a header, as a setting's name.
std::string plain_name(std::string_view written) {
  return join(split(written, " \t\"'"), "");
}

class Editor {
 public:
  Editor(std::string_view source, const Setting& setting, ValueType type, const std::string& entry)
      : source_(source),
        start_(source.starts_with("\uFEFF") ? 3 : 0),
        newline_(source.substr(0, source.find('\n')).ends_with('\r') ? "\r\n" : "\n"),
        setting_(setting),
        type_(type),
        parts_(key_parts(setting.name, entry)),
        value_(toml_value(setting.value, type)),
        nodes_(outline_toml(source)),
        wanted_(values_in(source).value_or(SettingValues())) {
    wanted_[setting.name] = setting.value;
  }

  Edited edit() const {
    if (auto unchanged = checked(std::string(source_))) return unchanged;
    for (const TomlNode& node : std::views::reverse(nodes_)) {
      if (node.name == setting_.name && node.kind == TomlNode::Kind::Value) return replace_value(node);
    }
    if (auto edited = beneath_commented_default()) return edited;
    const std::size_t depth = parts_.size() - 1;
    if (auto edited = within_table(depth)) return edited;
    if (auto edited = depth == 0 ? above_tables() : in_new_table()) return edited;
    // An inline table further up cannot be added to from outside.
    for (std::size_t outer = depth; outer-- > 0;) {
      if (auto edited = within_table(outer)) return edited;
    }
    return std::nullopt;
  }

 private:
  Edited checked(std::string candidate) const {
    return values_in(candidate) == wanted_ ? Edited(std::move(candidate)) : std::nullopt;
  }

  std::string spliced(Span span, std::string_view with) const {
    return std::string(source_).replace(span.begin, span.end - span.begin, with);
  }

  std::size_t offset_of(std::string_view part) const { return part.begin() - source_.begin(); }

  // Leaves out the first `depth` parts of the key.
  std::string assignment(std::size_t depth) const {
    return text("{} = {}", toml_key(std::span(parts_).subspan(depth)), value_);
  }

  // Puts `line` beneath the line on which `span` ends, indented like the one on which it begins.
  std::string beneath(Span span, std::string_view line) const {
    const std::string_view first =
        source_.substr(std::max(source_.substr(0, span.begin).rfind('\n') + 1, start_));
    const std::size_t end = std::min(source_.find_first_of("\r\n", span.end), source_.size());
    return spliced({end, end},
                   text("{}{}{}", newline_, first.substr(0, first.find_first_not_of(" \t")), line));
  }

  Edited replace_value(const TomlNode& node) const {
    const std::string_view old = source_.substr(node.span.begin, node.span.end - node.span.begin);
    const bool is_long_list = type_ == ValueType::List && old.starts_with('[') && old.contains('\n');
    return checked(
        spliced(node.span, is_long_list ? toml_list_like(setting_.value, source_, node, newline_) : value_));
  }

  // The comment stays, since it tells the default. A header that is commented out too comes to life.
  Edited beneath_commented_default() const {
    std::string table;
    std::optional<Span> header_mark;
    for (const std::string_view whole : split(source_.substr(start_), "\r\n")) {
      const std::string_view line = trim(whole);
      const std::string_view content = line.substr(std::min(line.find_first_not_of("# \t"), line.size()));
      const bool is_comment = line.starts_with('#');
      if (const std::size_t close = content.find(']');
          content.starts_with('[') && close != std::string_view::npos) {
        table = plain_name(content.substr(1, close - 1)) + '.';
        header_mark = is_comment ? std::optional(Span{offset_of(line), offset_of(content)}) : std::nullopt;
      }
      if (!is_comment || !content.contains('=')) continue;
      const std::string_view key = trim(content.substr(0, content.find('=')));
      if (table + plain_name(key) != setting_.name) continue;
      std::string edited = beneath({offset_of(line), offset_of(line)}, text("{} = {}", key, value_));
      if (header_mark) edited.erase(header_mark->begin, header_mark->end - header_mark->begin);
      if (auto accepted = checked(std::move(edited))) return accepted;
    }
    return std::nullopt;
  }

  // After the last member of the table that the first `depth` parts name, or else first in it.
  Edited within_table(std::size_t depth) const {
    const std::string table = join(std::span(parts_).first(depth), ".");
    int tried = 0;
    for (const TomlNode& node : std::views::reverse(nodes_)) {
      const bool is_member = node.parent == table && node.kind != TomlNode::Kind::Table;
      if (!is_member || ++tried > kMostNeighbours) continue;
      // The member may have a dotted key, under the header of a table further up.
      for (std::size_t left_out = depth + 1; left_out-- > 0;) {
        if (auto edited = checked(beneath(node.span, assignment(left_out)))) return edited;
        if (auto edited = checked(spliced({node.span.end, node.span.end}, ", " + assignment(left_out))))
          return edited;
      }
    }
    const auto own = std::ranges::find(nodes_, table, &TomlNode::name);
    if (own == nodes_.end()) return std::nullopt;
    if (own->kind == TomlNode::Kind::InlineTable)
      return checked(spliced(own->span, text("{{ {} }}", assignment(depth))));
    return checked(beneath({own->span.begin, own->span.begin}, assignment(depth)));
  }

  Edited in_new_table() const {
    std::string edited(source_);
    if (edited.size() > start_) {
      if (!edited.ends_with('\n')) edited += newline_;
      if (!edited.ends_with(text("\n{}", newline_))) edited += newline_;
    }
    const std::size_t depth = parts_.size() - 1;
    return checked(text("{0}[{2}]{1}{3}{1}", edited, newline_, toml_key(std::span(parts_).first(depth)),
                        assignment(depth)));
  }

  // Before the first table, and the comments that lead straight into it.
  Edited above_tables() const {
    std::size_t at = start_;
    for (const std::string_view line : split(source_.substr(start_), "\n")) {
      if (offset_of(line) > start_ + 1 && source_[offset_of(line) - 2] == '\n') at = offset_of(line);
      if (trim(line).empty()) at = std::min(offset_of(line) + line.size() + 1, source_.size());
      if (!trim(line).empty() && !trim(line).starts_with('#')) break;
    }
    return checked(
        spliced({at, at}, text("{}{}{}", assignment(0), newline_, at < source_.size() ? newline_ : "")));
  }

  std::string_view source_;
  // After any byte-order mark.
  std::size_t start_;
  std::string_view newline_;
  const Setting& setting_;
  ValueType type_;
  std::vector<std::string> parts_;
  std::string value_;
  std::vector<TomlNode> nodes_;
  SettingValues wanted_;
};

}  // namespace

Result<std::string> with_setting(std::string_view toml_text, const Setting& setting, ValueType type,
                                 const std::string& entry) {
  // In the form in which the parser gives it back.
  Setting plain = setting;
  if (type == ValueType::List) plain.value = join(split(setting.value, "\n"), "\n");
  if (const auto number = parse_integer(setting.value); number && type == ValueType::Integer)
    plain.value = std::to_string(*number);
  if (auto edited = Editor(toml_text, plain, type, entry).edit()) return std::move(*edited);
  return failure(
      "cannot write {} without changing another setting, or its value is not UTF-8: edit the file by hand",
      setting.name);
}

}  // namespace sandboxd::cli
