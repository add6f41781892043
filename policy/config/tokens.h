#pragma once

#include <string>
#include <vector>

#include "policy/config/config.h"

namespace sandboxd {

// A bearer token in one of the files that the configuration names.
struct Token {
  std::string secret;
  // Empty for a token that may only read /metrics.
  std::string caller;
  bool is_administrator = false;
};

// One a line. Neither function's error ever shows a file's content.
Result<std::vector<std::string>> parse_tokens(std::string_view content, std::string_view path);

// Empty where HTTP is off. Fails if it is on and there is no token, or if two callers have the same one.
Result<std::vector<Token>> read_tokens(const Config& config);

}  // namespace sandboxd
