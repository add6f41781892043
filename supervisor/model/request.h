#pragma once

#include <optional>
#include <set>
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
  std::set<std::string> tools_needing_approval;
  bool stream = false;
  std::string tenant;
  std::string profile;
  // The profile's.
  std::string_view language;
  std::optional<std::string> session;
  std::optional<std::string> network;
  bool names_tenant = false;
  // One of the daemon's own scripts, which the history and the metrics leave out.
  bool is_trial = false;
  // `isolation` is "tenant".
  bool allows_reuse = false;
  // A JSON object, or nothing. It is let go once it has been written.
  SharedText files;
  std::optional<std::vector<std::string>> collect;
  // Of `collect`, as it was sent.
  std::size_t collect_bytes = 0;

  std::optional<std::string> named_tenant() const {
    return names_tenant ? std::optional(tenant) : std::nullopt;
  }

  // What is sent to the worker.
  std::int64_t input_bytes() const {
    return static_cast<std::int64_t>(code.size() + data.text.size() + globals.text.size() + options.size());
  }
  std::int64_t bytes() const {
    return input_bytes() + static_cast<std::int64_t>(files.size() + collect_bytes);
  }
};

}  // namespace sandboxd
