#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "policy/config/tokens.h"
#include "supervisor/model/caller.h"

namespace sandboxd::http {

// What a token is good for. An unknown one is good for nothing.
struct Grant {
  // Whose jobs it runs.
  std::optional<Caller> caller;
  bool may_read_metrics = false;

  bool is_known() const { return caller || may_read_metrics; }
};

// The time taken does not depend on how much of `secret` is right.
Grant grant_of(std::string_view secret, const std::vector<Token>& tokens);

}  // namespace sandboxd::http
