#include "clients/sandboxctl/config/toml_values.h"

#include <algorithm>

#include "base/strings.h"
#include "ipc/json/writer.h"
#include "policy/config/settings.h"

namespace sandboxd::cli {
namespace {

// JSON's escapes are all TOML's too, but JSON lets DEL through.
std::string toml_string(std::string_view value) {
  std::string quoted = quote_json(value);
  for (std::size_t at = 0; (at = quoted.find('\x7f', at)) != std::string::npos;)
    quoted.replace(at, 1, "\\u007F");
  return quoted;
}

struct Comments {
  // On the line of what comes before the gap, with a space in front.
  std::string trailing;
  // On lines of their own.
  std::vector<std::string> lines;
};

// Between the items of a list there are only spaces, commas and comments.
Comments comments_in(std::string_view gap) {
  Comments comments;
  for (const std::string_view line : split(gap, "\n")) {
    const std::size_t mark = line.find('#');
    if (mark == std::string_view::npos) continue;
    const std::string comment(trim(line.substr(mark)));
    if (line.begin() == gap.begin()) {
      comments.trailing = ' ' + comment;
    } else {
      comments.lines.push_back(comment);
    }
  }
  return comments;
}

}  // namespace

std::optional<SettingValues> values_in(std::string_view toml_text) {
  const auto settings = parse_settings(toml_text, "");
  if (!settings) return std::nullopt;
  SettingValues values;
  for (const Setting& setting : *settings) values[setting.name] = setting.value;
  return values;
}

std::string toml_key(std::span<const std::string> parts) {
  const auto is_bare = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  std::vector<std::string> keys;
  for (const std::string& part : parts)
    keys.push_back(!part.empty() && std::ranges::all_of(part, is_bare) ? part : toml_string(part));
  return join(keys, ".");
}

std::string toml_value(std::string_view value, ValueType type) {
  if (type == ValueType::String) return toml_string(value);
  if (type != ValueType::List) return std::string(value);
  std::vector<std::string> items;
  for (const std::string_view item : split(value, "\n")) items.push_back(toml_string(item));
  return text("[{}]", join(items, ", "));
}

std::string toml_list_like(std::string_view value, std::string_view source, const TomlNode& old,
                           std::string_view newline) {
  const auto between = [&](std::size_t begin, std::size_t end) { return source.substr(begin, end - begin); };
  // Gap N lies before item N, and the last one before the closing bracket.
  std::vector<Comments> gaps;
  std::vector<std::string> old_items;
  std::size_t from = old.span.begin + 1;
  for (const Span& item : old.items) {
    gaps.push_back(comments_in(between(std::exchange(from, item.end), item.begin)));
    const auto parsed = parse_assignment(text("item={}", between(item.begin, item.end)));
    old_items.push_back(parsed ? parsed->value : "");
  }
  gaps.push_back(comments_in(between(from, old.span.end)));

  const std::string_view second_line = source.substr(source.find('\n', old.span.begin) + 1);
  const std::string_view old_indent = second_line.substr(0, second_line.find_first_not_of(" \t"));
  std::string list = '[' + std::exchange(gaps[0].trailing, {});
  const auto add_line = [&](std::string_view line) {
    list += text("{}{}{}", newline, old_indent.empty() ? "  " : old_indent, line);
  };
  for (const std::string_view item : split(value, "\n")) {
    std::string trailing;
    if (const std::size_t at = std::ranges::find(old_items, item) - old_items.begin();
        at < old_items.size()) {
      for (const std::string& comment : std::exchange(gaps[at].lines, {})) add_line(comment);
      trailing = std::exchange(gaps[at + 1].trailing, {});
    }
    add_line(text("{},{}", toml_string(item), trailing));
  }
  for (const Comments& left : gaps) {
    if (!left.trailing.empty()) add_line(trim(left.trailing));
    for (const std::string& comment : left.lines) add_line(comment);
  }
  return text("{}{}]", list, newline);
}

}  // namespace sandboxd::cli
