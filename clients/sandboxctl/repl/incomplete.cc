#include "clients/sandboxctl/repl/incomplete.h"

#include <simdutf.h>

#include <algorithm>

#include "base/strings.h"

namespace sandboxd::cli {
namespace {

bool lies_at_end(std::string_view code, const JsonValue& error) {
  code = code.substr(0, code.find_last_not_of(" \t\n") + 1);
  const std::string_view last_line = code.substr(code.rfind('\n') + 1);
  // Errors count columns in UTF-16 units.
  return error["line"].integer() == std::ranges::count(code, '\n') + 1 &&
         error["column"].integer() >
             std::int64_t(simdutf::utf16_length_from_utf8(last_line.begin(), last_line.size()));
}

}  // namespace

bool is_incomplete(std::string_view code, const JsonValue& error) {
  if (error["code"].string() != "SYNTAX") return false;
  // These point at the start of what is unfinished.
  const std::string message = error["message"].string();
  if (message.starts_with("Unterminated template") || message.starts_with("Unterminated comment"))
    return true;
  if (message.starts_with("Unterminated string")) return code.ends_with('\\');
  if (message.starts_with("Missing catch or finally")) return trim(code).ends_with('}');
  return message == "Unexpected end of input" || lies_at_end(code, error);
}

}  // namespace sandboxd::cli
