#include "clients/sandboxctl/terminal/excerpt.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "clients/sandboxctl/terminal/table.h"

namespace sandboxd::cli {
namespace {

constexpr std::size_t kMostBytesBefore = 70;
constexpr std::size_t kMostBytes = 110;
constexpr std::string_view kEllipsis = "...";
// As the daemon counts lines, and unlike JavaScript, which has two more.
constexpr auto kLineEnds = std::to_array<std::string_view>({"\r\n", "\n", "\r"});

std::optional<std::string_view> find_line(std::string_view code, std::size_t line) {
  std::size_t begin = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const auto* end =
        std::ranges::find_if(kLineEnds, [&](auto it) { return code.substr(at).starts_with(it); });
    if (end == kLineEnds.end()) continue;
    if (--line == 0) return code.substr(begin, at - begin);
    at += end->size() - 1;
    begin = at + 1;
  }
  return line == 1 ? std::optional(code.substr(begin)) : std::nullopt;
}

std::size_t offset_of_column(std::string_view line, std::size_t column) {
  std::size_t offset = 0;
  for (std::size_t unit = 1; unit < column && offset < line.size();) {
    const std::size_t length = std::max<std::size_t>(utf8_character_length(line.substr(offset)), 1);
    offset += length;
    unit += length == 4 ? 2 : 1;
  }
  return offset;
}

std::string shown(std::string_view code) {
  std::string spaced;
  for (const char byte : code) spaced.append(byte == '\t' ? 2 : 1, byte == '\t' ? ' ' : byte);
  return printable(spaced);
}

}  // namespace

std::optional<Excerpt> excerpt_at(std::string_view code, std::size_t line, std::size_t column) {
  const auto whole = line == 0 ? std::nullopt : find_line(code, line);
  if (!whole) return std::nullopt;
  const std::size_t offset = offset_of_column(*whole, column);
  const bool cut_before = whole->size() > kMostBytes && offset > kMostBytesBefore;
  const std::size_t begin = cut_before ? utf8_prefix(*whole, offset - kMostBytesBefore).size() : 0;
  const std::string_view kept = utf8_prefix(whole->substr(begin), kMostBytes);

  Excerpt excerpt{std::string(cut_before ? kEllipsis : "") + shown(kept.substr(0, offset - begin))};
  excerpt.caret = display_width(excerpt.text);
  excerpt.text += shown(kept.substr(offset - begin));
  if (begin + kept.size() < whole->size()) excerpt.text += kEllipsis;
  return excerpt;
}

std::optional<Excerpt> excerpt_of(const JsonValue& error, std::string_view code) {
  const auto position = [&](std::string_view key) {
    return static_cast<std::size_t>(error[key].integer().value_or(0));
  };
  return error.has("sourceLine") ? excerpt_at(error["sourceLine"].string(), 1, position("column"))
                                 : excerpt_at(code, position("line"), position("column"));
}

}  // namespace sandboxd::cli
