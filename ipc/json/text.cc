#include "ipc/json/text.h"

#include <algorithm>
#include <cstdlib>

#include "base/strings.h"
#include "ipc/json/scanner.h"
#include "ipc/json/value.h"

namespace sandboxd {
namespace {

// The keys and values directly inside an array or object, in order.
std::vector<std::string_view> children(std::string_view container, std::size_t most = SIZE_MAX) {
  std::string_view rest = trim(container.substr(1, container.size() - 2));
  std::vector<std::string_view> found;
  while (!rest.empty() && found.size() < most) {
    // It stops at the comma or colon after one value.
    JsonScanner scanner;
    scanner.scan(rest);
    found.push_back(trim(rest.substr(0, scanner.offset())));
    rest.remove_prefix(std::min(scanner.offset() + 1, rest.size()));
  }
  return found;
}

using MemberList = std::vector<std::pair<std::string, std::string_view>>;

std::optional<MemberList> first_members(std::string_view token, std::size_t most) {
  if (!token.starts_with('{')) return std::nullopt;
  const auto parts = children(token, 2 * most);
  MemberList members;
  for (std::size_t at = 0; at + 1 < parts.size(); at += 2)
    members.emplace_back(unquote_json(parts[at]), parts[at + 1]);
  return members;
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

std::optional<MemberList> json_members(std::string_view token) {
  return first_members(token, SIZE_MAX / 2);
}

std::optional<MemberList> json_object_members(std::string_view token, std::size_t most) {
  auto members = first_members(token, std::max<std::size_t>(most, 2));
  const bool is_wrapped = members && members->size() == 1 && members->front().first == "$literal";
  return is_wrapped && members->front().second.starts_with('{') ? first_members(members->front().second, most)
                                                                : members;
}

bool is_tag_name(std::string_view name) {
  return name == "$bytes" || name == "$bigint" || name == "$literal";
}

}  // namespace sandboxd
