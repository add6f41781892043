#include "clients/sandboxctl/repl/incomplete.h"

#include <algorithm>

#include "base/strings.h"

namespace sandboxd::cli {
namespace {

// Errors count columns in UTF-16 units.
std::int64_t utf16_length(std::string_view line) {
  std::int64_t units = 0;
  while (!line.empty()) {
    const std::size_t length = std::max<std::size_t>(utf8_character_length(line), 1);
    units += length == 4 ? 2 : 1;
    line.remove_prefix(length);
  }
  return units;
}

bool lies_at_end(std::string_view code, const JsonView& error) {
  code = code.substr(0, code.find_last_not_of(" \t\n") + 1);
  return parse_integer(error.raw("line")) == std::ranges::count(code, '\n') + 1 &&
         parse_integer(error.raw("column")) > utf16_length(code.substr(code.rfind('\n') + 1));
}

}  // namespace

bool is_incomplete(std::string_view code, const JsonView& error) {
  if (error.string("code") != "SYNTAX") return false;
  // These point at the start of what is unfinished.
  const std::string message = error.string("message");
  if (message.starts_with("Unterminated template") || message.starts_with("Unterminated comment"))
    return true;
  if (message.starts_with("Unterminated string")) return code.ends_with('\\');
  if (message.starts_with("Missing catch or finally")) return trim(code).ends_with('}');
  return message == "Unexpected end of input" || lies_at_end(code, error);
}

}  // namespace sandboxd::cli
