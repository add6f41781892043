#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ipc/json/scanner.h"
#include "policy/limits.h"
#include "supervisor/io/shared_text.h"

namespace sandboxd {

// JSON from a client: checked, and never rebuilt. Empty where none was sent.
struct JsonText {
  SharedText text;
  JsonFacts facts;
};

// The params of `execute`.
struct JobRequest {
  // A JSON string.
  SharedText code;
  JsonText data;
  JsonText globals;
  RequestedLimits limits;
  // For the worker: see JobPart.
  std::string options;
  std::vector<std::string> tools;
  bool stream = false;
  std::string tenant;
  std::string profile;
  std::optional<std::string> session;
  bool names_tenant = false;

  std::optional<std::string> named_tenant() const {
    return names_tenant ? std::optional(tenant) : std::nullopt;
  }

  std::int64_t bytes() const {
    return static_cast<std::int64_t>(code.size() + data.text.size() + globals.text.size() + options.size());
  }
};

}  // namespace sandboxd
