#include "ipc/json/text.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>

#include "base/result.h"
#include "base/strings.h"

namespace sandboxd {
namespace {

constexpr std::uint32_t kReplacement = 0xFFFD;
constexpr std::string_view kEscapeLetters = "\"\\bfnrt/";
constexpr std::string_view kEscapedBytes = "\"\\\b\f\n\r\t/";

void append_utf8(std::string& out, std::uint32_t point) {
  const int continuations = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  const std::uint32_t lead = continuations == 0 ? 0 : 0xFF80U >> continuations;
  out += static_cast<char>(lead | point >> 6 * continuations);
  for (int left = continuations - 1; left >= 0; --left)
    out += static_cast<char>(0x80 | (point >> 6 * left & 0x3F));
}

std::uint32_t escaped_unit(std::string_view escape) {
  std::uint32_t unit = 0;
  std::from_chars(escape.begin() + 2, escape.begin() + 6, unit, 16);
  return unit;
}

// Consumes one \uXXXX, or two that make a pair.
std::uint32_t take_escaped_point(std::string_view& rest) {
  const std::uint32_t first = escaped_unit(rest);
  rest.remove_prefix(6);
  if (first < 0xD800 || first > 0xDFFF) return first;
  if (first >= 0xDC00 || !rest.starts_with("\\u")) return kReplacement;
  const std::uint32_t second = escaped_unit(rest);
  if (second < 0xDC00 || second > 0xDFFF) return kReplacement;
  rest.remove_prefix(6);
  return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
}

// The keys and values directly inside an array or object, in order.
std::vector<std::string_view> children(std::string_view container) {
  const std::string_view inside = container.substr(1, container.size() - 2);
  std::vector<std::string_view> found;
  std::size_t begin = 0;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < inside.size(); ++at) {
    const char byte = inside[at];
    if (byte == '\\') {
      ++at;
    } else if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      continue;
    } else if (byte == '{' || byte == '[') {
      ++depth;
    } else if (byte == '}' || byte == ']') {
      --depth;
    } else if (depth == 0 && (byte == ',' || byte == ':')) {
      found.push_back(trim(inside.substr(begin, at - begin)));
      begin = at + 1;
    }
  }
  if (const std::string_view last = trim(inside.substr(begin)); !last.empty()) found.push_back(last);
  return found;
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](char byte) {
    const auto code = static_cast<unsigned char>(byte);
    return code >= ' ' && code < 0x80 && byte != '"' && byte != '\\';
  };
  out += '"';
  while (!text.empty()) {
    std::size_t taken = std::ranges::find_if_not(text, is_plain) - text.begin();
    if (taken == 0 && static_cast<unsigned char>(text[0]) >= 0x80) taken = utf8_character_length(text);
    if (taken > 0) {
      out += text.substr(0, taken);
    } else if (static_cast<unsigned char>(text[0]) >= 0x80) {
      append_utf8(out, kReplacement);
    } else if (const auto known = kEscapedBytes.find(text[0]); known != std::string_view::npos) {
      out += {'\\', kEscapeLetters[known]};
    } else {
      out += sandboxd::text("\\u{:04x}", static_cast<int>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(taken, 1));
  }
  out += '"';
}

std::string quote_json(std::string_view text) {
  std::string quoted;
  append_json_string(quoted, text);
  return quoted;
}

std::string unquote_json(std::string_view token) {
  std::string_view rest = token.substr(1, token.size() - 2);
  std::string content;
  content.reserve(rest.size());
  for (;;) {
    const auto escape = rest.find('\\');
    content += rest.substr(0, escape);
    if (escape == std::string_view::npos) return content;
    rest.remove_prefix(escape);
    if (rest[1] == 'u') {
      append_utf8(content, take_escaped_point(rest));
    } else {
      content += kEscapedBytes[kEscapeLetters.find(rest[1])];
      rest.remove_prefix(2);
    }
  }
}

std::optional<std::string> json_string(std::string_view token) {
  if (!token.starts_with('"')) return std::nullopt;
  return unquote_json(token);
}

std::optional<double> json_number(std::string_view token) {
  if (token.empty() || (token[0] != '-' && (token[0] < '0' || token[0] > '9'))) return std::nullopt;
  // Unlike from_chars, strtod gives infinity or zero for what is out of range, as JSON.parse does.
  return std::strtod(std::string(token).c_str(), nullptr);
}

std::optional<bool> json_boolean(std::string_view token) {
  if (token != "true" && token != "false") return std::nullopt;
  return token == "true";
}

std::optional<std::vector<std::string_view>> json_elements(std::string_view token) {
  if (!token.starts_with('[')) return std::nullopt;
  return children(token);
}

std::optional<std::vector<std::pair<std::string, std::string_view>>> json_members(std::string_view token) {
  if (!token.starts_with('{')) return std::nullopt;
  const auto parts = children(token);
  std::vector<std::pair<std::string, std::string_view>> members;
  for (std::size_t at = 0; at + 1 < parts.size(); at += 2)
    members.emplace_back(unquote_json(parts[at]), parts[at + 1]);
  return members;
}

}  // namespace sandboxd
