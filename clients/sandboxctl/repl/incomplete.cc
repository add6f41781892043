#include "clients/sandboxctl/repl/incomplete.h"

#include <simdutf.h>

#include <algorithm>
#include <array>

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

std::string_view first_word(std::string_view line) {
  return line.substr(0, line.find_first_of(" \t\n(:"));
}

}  // namespace

bool starts_python_block(std::string_view code) {
  constexpr std::array kKeywords{"async", "class", "def", "for", "if", "try", "while", "with"};
  return code.starts_with('@') || std::ranges::contains(kKeywords, first_word(code)) ||
         (first_word(code) == "match" && code.substr(0, code.find('\n')).ends_with(':'));
}

bool continues_python_block(std::string_view line) {
  constexpr std::array kKeywords{"elif", "else", "except", "finally"};
  return line.find_first_of(" \t#)]}") == 0 || std::ranges::contains(kKeywords, first_word(line));
}

bool is_incomplete(std::string_view code, const JsonValue& error) {
  if (error["code"].string() != "SYNTAX") return false;
  // These point at the start of what is unfinished.
  const std::string message = error["message"].string();
  if (message.starts_with("Unterminated template") || message.starts_with("Unterminated comment"))
    return true;
  // Python's, and the shell's.
  for (const std::string_view words :
       {"was never closed", "unterminated triple-quoted", "unexpected EOF", "unexpected end of file"}) {
    if (message.contains(words)) return true;
  }
  if (message.starts_with("Unterminated string")) return code.ends_with('\\');
  if (message.starts_with("Missing catch or finally")) return trim(code).ends_with('}');
  return message == "Unexpected end of input" || lies_at_end(code, error);
}

}  // namespace sandboxd::cli
