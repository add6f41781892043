#pragma once

#include <string>
#include <vector>

#include "policy/config/config.h"

namespace sandboxd {

// The bearer tokens in the files that the configuration names.
struct TokenLists {
  std::vector<std::string> for_jobs;
  std::vector<std::string> for_metrics;
};

// Empty where HTTP is off. Fails if it is on and there is no token. An error never shows a file's content.
Result<TokenLists> read_tokens(const Config::Http& config);

}  // namespace sandboxd
