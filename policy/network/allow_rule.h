#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/network/url.h"

namespace sandboxd {

// One entry of a network's `allow`, such as "GET,HEAD https://*.example.com/files/".
struct AllowRule {
  // Empty for all.
  std::vector<std::string> methods;
  // Nothing for `*`.
  std::optional<Origin> origin;
  // It is for the names beneath the origin's, and not for that one itself.
  bool is_for_subdomains = false;
  std::string path = "/";

  // Refuses a rule that could never match.
  static Result<AllowRule> parse(std::string_view written);

  bool covers(const Origin& other) const;
  bool matches(std::string_view method, const Url& url) const;
  // It allows only a part of what its origins serve.
  bool is_narrow() const { return !methods.empty() || path != "/"; }
  std::string str() const;
};

}  // namespace sandboxd
