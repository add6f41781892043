#include "policy/errors.h"

#include <algorithm>
#include <array>
#include <utility>

namespace sandboxd {
namespace {

constexpr auto kErrorKinds = std::to_array<ErrorKind>({
    {ErrorCode::Syntax, "SYNTAX", Blame::User, Retry::Never, 422},
    {ErrorCode::Runtime, "RUNTIME", Blame::User, Retry::Never, 422},
    {ErrorCode::Timeout, "TIMEOUT", Blame::User, Retry::Never, 422},
    {ErrorCode::Memory, "MEMORY", Blame::User, Retry::Never, 422},
    {ErrorCode::OutputTooLarge, "OUTPUT_TOO_LARGE", Blame::User, Retry::Never, 422},
    {ErrorCode::InvalidCode, "INVALID_CODE", Blame::User, Retry::Never, 422},
    {ErrorCode::InvalidData, "INVALID_DATA", Blame::User, Retry::Never, 422},
    {ErrorCode::InvalidConfig, "INVALID_CONFIG", Blame::User, Retry::Never, 422},
    {ErrorCode::NotFound, "NOT_FOUND", Blame::User, Retry::Never, 404},
    {ErrorCode::SessionNotFound, "SESSION_NOT_FOUND", Blame::User, Retry::Never, 404},
    {ErrorCode::Forbidden, "FORBIDDEN", Blame::User, Retry::Never, 403},
    {ErrorCode::QuotaExceeded, "QUOTA_EXCEEDED", Blame::User, Retry::Never, 413},
    {ErrorCode::Aborted, "ABORTED", Blame::User, Retry::Never, 422},
    {ErrorCode::TenantLimit, "TENANT_LIMIT", Blame::User, Retry::Yes, 429},
    {ErrorCode::QueueFull, "QUEUE_FULL", Blame::System, Retry::Yes, 503},
    {ErrorCode::QueueTimeout, "QUEUE_TIMEOUT", Blame::System, Retry::Yes, 503},
    {ErrorCode::Unavailable, "UNAVAILABLE", Blame::System, Retry::Yes, 503},
    {ErrorCode::WorkerOomKilled, "WORKER_OOM_KILLED", Blame::System, Retry::ByEvidence, 500},
    {ErrorCode::WorkerCrashed, "WORKER_CRASHED", Blame::System, Retry::ByEvidence, 500},
    {ErrorCode::SandboxViolation, "SANDBOX_VIOLATION", Blame::System, Retry::Never, 500},
    {ErrorCode::ToolUnavailable, "TOOL_UNAVAILABLE", Blame::System, Retry::Never, 500},
    {ErrorCode::Internal, "INTERNAL", Blame::System, Retry::Never, 500},
});

static_assert(kErrorKinds.size() == std::to_underlying(ErrorCode::Internal) + 1);
static_assert(std::ranges::is_sorted(kErrorKinds, {}, &ErrorKind::code));

}  // namespace

std::span<const ErrorKind> error_kinds() {
  return kErrorKinds;
}

const ErrorKind& kind_of(ErrorCode code) {
  return kErrorKinds[std::to_underlying(code)];
}

const ErrorKind* find_error_kind(std::string_view name) {
  const auto* found = std::ranges::find(kErrorKinds, name, &ErrorKind::name);
  return found == kErrorKinds.end() ? nullptr : found;
}

}  // namespace sandboxd
