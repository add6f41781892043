#include "clients/sandboxctl/terminal/json_output.h"

#include <unistd.h>

#include <algorithm>

#include "base/os/files.h"
#include "base/strings.h"

namespace sandboxd::cli {
namespace {

// An array or object of at most this many bytes stays on one line.
constexpr std::size_t kShortContainer = 64;
constexpr std::size_t kDeepestIndent = 40;

bool opens(std::string_view token) {
  return token == "[" || token == "{";
}

bool closes(std::string_view token) {
  return token == "]" || token == "}";
}

// Consumes a whole string, or else one byte.
std::string_view take_token(std::string_view& rest) {
  std::size_t length = 1;
  if (rest[0] == '"') {
    while (length < rest.size() && rest[length] != '"') length += rest[length] == '\\' ? 2 : 1;
    ++length;
  }
  const std::string_view token = rest.substr(0, length);
  rest.remove_prefix(token.size());
  return token;
}

// `inside` starts after an opening bracket.
bool is_short(std::string_view inside) {
  inside = inside.substr(0, kShortContainer);
  for (int depth = 1; !inside.empty();) {
    const std::string_view token = take_token(inside);
    if (opens(token)) ++depth;
    if (closes(token) && --depth == 0) return true;
  }
  return false;
}

// `printable` writes JSON's own escapes for all that a JSON string may hold, except DEL.
std::string escaped_string(std::string_view token) {
  std::string shown;
  for (std::size_t at = token.find('\x7f'); at != std::string_view::npos; at = token.find('\x7f')) {
    (shown += printable(token.substr(0, at))) += "\\u007f";
    token.remove_prefix(at + 1);
  }
  return shown + printable(token);
}

}  // namespace

std::string json_for_terminal(std::string_view json) {
  std::string shown;
  // The open containers: those with a line for each entry, and within them those on one line.
  std::size_t tall = 0;
  std::size_t flat = 0;
  const auto break_line = [&] { (shown += '\n').append(2 * std::min(tall, kDeepestIndent), ' '); };
  while (!json.empty()) {
    const std::string_view token = take_token(json);
    if (trim(token).empty()) continue;
    if (closes(token) && flat > 0) {
      --flat;
    } else if (closes(token)) {
      --tall;
      break_line();
    }
    shown += token[0] == '"' ? escaped_string(token) : std::string(token);
    if (opens(token)) ++(flat > 0 || is_short(json) ? flat : tall);
    if (flat == 0 && (opens(token) || token == ",")) {
      break_line();
    } else if (token == "," || token == ":") {
      shown += ' ';
    }
  }
  return shown;
}

Result<> print_json(std::string_view json) {
  const std::string line =
      (::isatty(STDOUT_FILENO) == 1 ? json_for_terminal(json) : std::string(json)) + '\n';
  return write_all(STDOUT_FILENO, line).transform_error([](const std::string& why) {
    return "stdout: " + why;
  });
}

}  // namespace sandboxd::cli
