#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace sandboxd {

enum class ErrorCode : std::uint8_t {
  Syntax,
  Runtime,
  Timeout,
  Memory,
  OutputTooLarge,
  InvalidCode,
  InvalidData,
  InvalidConfig,
  NotFound,
  SessionNotFound,
  Forbidden,
  QuotaExceeded,
  Aborted,
  TenantLimit,
  QueueFull,
  QueueTimeout,
  Unavailable,
  WorkerOomKilled,
  WorkerCrashed,
  SandboxViolation,
  ToolUnavailable,
  Internal,
};

enum class Blame : std::uint8_t { User, System };

enum class Retry : std::uint8_t {
  Never,
  Yes,
  // Decided from how the worker died.
  ByEvidence,
};

struct ErrorKind {
  ErrorCode code;
  std::string_view name;
  Blame blame;
  Retry retry;
  int http_status;
};

// The one table of error codes, in the order of ErrorCode.
std::span<const ErrorKind> error_kinds();

const ErrorKind& kind_of(ErrorCode code);

// Null for a name that is no error code.
const ErrorKind* find_error_kind(std::string_view name);

}  // namespace sandboxd
