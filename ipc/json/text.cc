#include "ipc/json/text.h"

#include <algorithm>
#include <cstdlib>

#include "base/strings.h"
#include "ipc/json/scanner.h"
#include "ipc/json/value.h"

namespace sandboxd {
namespace {

// The keys and values directly inside an array or object, in order.
std::vector<std::string_view> children(std::string_view container) {
  std::string_view rest = trim(container.substr(1, container.size() - 2));
  std::vector<std::string_view> found;
  while (!rest.empty()) {
    // It stops at the comma or colon after one value.
    JsonScanner scanner;
    scanner.scan(rest);
    found.push_back(trim(rest.substr(0, scanner.offset())));
    rest.remove_prefix(std::min(scanner.offset() + 1, rest.size()));
  }
  return found;
}

}  // namespace

std::string unquote_json(std::string_view token) {
  if (!token.contains('\\')) return std::string(token.substr(1, token.size() - 2));
  return JsonValue(token).string();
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
