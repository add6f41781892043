#pragma once

#include <map>
#include <optional>
#include <string>

#include "ipc/json/writer.h"

namespace sandboxd {

// The `env`, `timeZone`, `locale` and `network` of a job, or a session's defaults for them.
struct Environment {
  std::map<std::string, std::string> variables;
  // As ICU spells it.
  std::optional<std::string> time_zone;
  std::optional<std::string> locale;
  // The worker is not told of it, so the two functions at the end leave it out.
  std::optional<std::string> network;

  // Takes from `defaults` what this leaves out, variable by variable.
  void inherit(const Environment& defaults);

  bool is_empty() const { return variables.empty() && !time_zone && !locale; }
  void add_to(JsonObject& options) const;
};

}  // namespace sandboxd
