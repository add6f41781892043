#include "tables/source.h"

#include <cctype>

#include "base/strings.h"

namespace sandboxd {

std::string TextSource::place(std::size_t line) const {
  return name.empty() ? text("line {}", line) : text("{}:{}", name, line);
}

std::string TextSource::option(std::string_view flag, std::string_view value) const {
  if (consumer == Consumer::CommandLine) return text("--{}{}{}", flag, value.empty() ? "" : " ", value);
  if (flag == "no-header") return "{ header: false }";
  if (flag == "text-column") flag = "text-columns";
  std::string key(flag);
  if (const std::size_t dash = key.find('-'); dash != std::string::npos)
    key.replace(dash, 2, 1, static_cast<char>(std::toupper(key[dash + 1])));
  if (value.empty()) return text("{{ {} }}", key);
  return text("{{ {}: {} }}", key, parse_integer(value) ? std::string(value) : in_quotes(value));
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n"))) ++line;
  }
  return line;
}

std::string in_quotes(std::string_view piece) {
  constexpr std::size_t kMostBytes = 40;
  return text("\"{}{}\"", utf8_prefix(piece, kMostBytes), piece.size() > kMostBytes ? "..." : "");
}

std::string_view without_wrapping(std::string_view content) {
  // `copy a+b` still appends it.
  if (content.ends_with('\x1A')) content.remove_suffix(1);
  constexpr std::string_view kFence = "```";
  const std::string_view fenced = trim(content);
  if (!fenced.starts_with(kFence) || !fenced.ends_with(kFence)) return content;
  const std::size_t opening_end = fenced.find_first_of("\r\n");
  if (opening_end == std::string_view::npos) return content;
  return fenced.substr(opening_end, fenced.size() - kFence.size() - opening_end);
}

}  // namespace sandboxd
