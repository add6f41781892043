#include "policy/network/allow_rule.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"
#include "policy/network/request.h"

namespace sandboxd {
namespace {

// Until no escape is left, since each proxy on the way may decode once more.
std::string fully_decoded(std::string_view path) {
  std::string plain;
  for (const char letter : path) {
    plain += letter;
    while (plain.size() >= 3 && plain[plain.size() - 3] == '%') {
      const char* end = std::to_address(plain.end());
      unsigned char byte = 0;
      if (std::from_chars(end - 2, end, byte, 16).ptr != end) break;
      plain.replace(plain.size() - 3, 3, 1, static_cast<char>(byte));
    }
  }
  return plain;
}

// Servers differ on whether "..%2f", "..%5c", "..;" and ".. " lead to the parent.
bool may_lead_upwards(std::string_view path) {
  using namespace std::string_view_literals;
  const std::string plain = fully_decoded(path);
  return std::ranges::contains(split(plain, "/\\;?# \t\r\n\0"sv), "..");
}

bool is_beneath(std::string_view path, std::string_view prefix) {
  if (prefix == "/") return true;
  if (!path.starts_with(prefix) || may_lead_upwards(path)) return false;
  return prefix.ends_with('/') || path.size() == prefix.size() || path[prefix.size()] == '/';
}

Result<> check_method(std::string_view method) {
  if (!std::ranges::all_of(method,
                           [](char letter) { return (letter >= 'A' && letter <= 'Z') || letter == '-'; }))
    return failure("is not [METHOD,...] URL, with each method in capitals and no space in the URL");
  if (is_forbidden_method(method)) return failure("has the method {}, which is never sent", method);
  return {};
}

Result<AllowRule> parse_rule_words(std::string_view written) {
  const std::size_t space = written.rfind(' ');
  AllowRule rule;
  for (const std::string_view method : split(written.substr(0, space + 1), ", ")) {
    RETURN_IF_FAILED(check_method(method));
    rule.methods.emplace_back(method);
  }
  std::string target(written.substr(space + 1));
  if (target == "*") return rule;

  const std::size_t star = target.find("://*.");
  rule.is_for_subdomains = star != std::string::npos && star == target.find("://");
  if (rule.is_for_subdomains) target.erase(star + 3, 2);
  if (target.contains('*'))
    return failure(
        "has a * that is not the host's first label; a path already covers all that is beneath it");
  auto url = Url::parse(target);
  RETURN_IF_FAILED(url);
  if (!url->query.empty() || target.contains('#'))
    return failure("has a query or a fragment, which no rule looks at");
  if (rule.is_for_subdomains && IpAddress::parse(url->origin.host))
    return failure("has a * before an address");
  if (may_lead_upwards(url->path) || std::ranges::contains(split(url->path, "/"), "."))
    return failure("has . or .. in its path");
  if (url->path.find_first_of("\"<>^`{}") != std::string::npos)
    return failure("has a character in its path that fetch would percent-encode");
  rule.origin = std::move(url->origin);
  rule.path = std::move(url->path);
  return rule;
}

}  // namespace

Result<AllowRule> AllowRule::parse(std::string_view written) {
  return parse_rule_words(trim(written)).transform_error([&](const std::string& fault) {
    // What comes before an @ may be a password.
    return text("the rule \"{}\" {}", printable(written.substr(written.rfind('@') + 1)), fault);
  });
}

bool AllowRule::covers(const Origin& other) const {
  if (!origin) return true;
  if (!is_for_subdomains) return other == *origin;
  return other.is_https == origin->is_https && other.port == origin->port &&
         other.host.ends_with('.' + origin->host);
}

bool AllowRule::matches(std::string_view method, const Url& url) const {
  return (methods.empty() || std::ranges::contains(methods, method)) && covers(url.origin) &&
         is_beneath(url.path, path);
}

std::string AllowRule::str() const {
  std::string target = origin ? origin->str() + (path == "/" ? "" : path) : "*";
  if (is_for_subdomains) target.insert(target.find("://") + 3, "*.");
  return methods.empty() ? target : text("{} {}", join(methods, ","), target);
}

}  // namespace sandboxd
