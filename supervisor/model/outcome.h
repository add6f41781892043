#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ipc/json/writer.h"
#include "policy/errors.h"
#include "supervisor/io/split_text.h"

namespace sandboxd {

struct Error {
  ErrorCode code = ErrorCode::Internal;
  std::string message;
  bool retryable = kind_of(code).retry == Retry::Yes;
  std::optional<std::string> hint;
  std::optional<std::string> name;
  std::optional<std::string> stack;
  std::optional<std::string> source_line;
  std::optional<std::int64_t> line;
  std::optional<std::int64_t> column;
  std::optional<int> exit_code;
  std::optional<std::string> signal;

  bool is_system_error() const { return kind_of(code).blame == Blame::System; }
  JsonObject to_json() const;
};

// What could not be measured is empty.
struct Stats {
  double wall_ms = 0;
  std::optional<double> cpu_ms;
  double queue_ms = 0;
  double tool_wait_ms = 0;
  std::int64_t tool_calls = 0;
  std::optional<double> heap_mb;
  std::optional<double> peak_memory_mb;
  // Only with `isolation: "tenant"`.
  std::optional<bool> is_reused;
  // Nothing in the history, which does not keep it.
  std::optional<std::int64_t> requests;
  // Only where a call waited for approval.
  std::optional<double> approval_wait_ms;

  JsonObject to_json() const;
};

// The one answer that every accepted job gets.
struct Outcome {
  std::string job_id;
  std::optional<Error> error;
  // JSON, where there is no error.
  SharedText value;
  // A JSON object, where `collect` was answered.
  SharedText files;
  // JSON objects, with commas between them.
  SplitText logs;
  bool logs_truncated = false;
  bool state_reset = false;
  Stats stats;

  SplitText to_json() const;
};

}  // namespace sandboxd
