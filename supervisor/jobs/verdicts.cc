#include "supervisor/jobs/verdicts.h"

#include <csignal>

#include "ipc/json/value.h"
#include "policy/confinement/seccomp.h"

namespace sandboxd {
namespace {

Error limit_error(ErrorCode code, std::string message, std::string_view remedy, std::string_view key,
                  std::int64_t value) {
  return {.code = code,
          .message = std::move(message),
          .hint = text("{}, or raise limits.{} (now {}).", remedy, key, value)};
}

std::optional<std::int64_t> position(const JsonValue& value) {
  const auto number = value.number();
  if (!number || *number < 1 || *number > 1e9) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

void add_details(Error& error, const JsonValue& details) {
  if (error.code != ErrorCode::Memory) error.message = details["message"].if_string().value_or(error.message);
  if (const auto hint = details["hint"].if_string()) error.hint = hint;
  error.name = details["name"].if_string();
  error.stack = details["stack"].if_string();
  error.source_line = details["sourceLine"].if_string();
  error.line = position(details["line"]);
  error.column = position(details["column"]);
}

std::optional<Error> bare_error(Fault fault, const Limits& limits) {
  switch (fault) {
    case Fault::Syntax: return Error{ErrorCode::Syntax, "The code does not parse."};
    case Fault::Runtime: return Error{ErrorCode::Runtime, "The script failed."};
    case Fault::InvalidData: return Error{ErrorCode::InvalidData, "The data cannot be read."};
    case Fault::Memory: return memory_error(limits);
    case Fault::OutputTooLarge:
      return limit_error(ErrorCode::OutputTooLarge,
                         text("The result is larger than its limit of {} bytes.", limits.max_result_bytes),
                         "Return a summary or a part of it", "maxResultBytes", limits.max_result_bytes);
  }
  return std::nullopt;
}

}  // namespace

Error verdict_on_death(const Death& death) {
  const int signal = death.exit.signal;
  Error error{ErrorCode::WorkerCrashed, text("The worker {}.", death.exit.describe())};
  if (signal == SIGKILL && death.oom && death.oom->killed) {
    error = {ErrorCode::WorkerOomKilled,
             death.oom->own_cap_hit
                 ? "The kernel killed the worker at its cgroup's memory cap."
                 : "The kernel killed the worker because the host or the service ran out of memory.",
             !death.oom->own_cap_hit};
  } else if (signal == SIGSYS) {
    const std::string name =
        death.forbidden_syscall ? text(" ({})", syscall_name(*death.forbidden_syscall)) : "";
    error = {ErrorCode::SandboxViolation,
             text("The worker made a forbidden system call{}, and was killed.", name)};
  } else {
    // Without a cgroup's counter, a SIGKILL may have been the OOM killer's, and may happen again.
    error.retryable = !death.killed_by_supervisor && (signal == SIGTERM || (signal == SIGKILL && death.oom));
  }
  error.exit_code = death.exit.code();
  if (signal != 0) error.signal = signal_name(signal);
  return error;
}

std::optional<Error> verdict_on_fault(Fault fault, std::string_view details, const Limits& limits) {
  auto error = bare_error(fault, limits);
  if (error) add_details(*error, JsonValue(details));
  return error;
}

Error timeout_error(TimeLimit limit, const Limits& limits) {
  switch (limit) {
    case TimeLimit::Wall:
      return limit_error(ErrorCode::Timeout,
                         text("The script passed its wall time limit of {} ms.", limits.timeout_ms),
                         "Look for a loop or a wait that never ends", "timeoutMs", limits.timeout_ms);
    case TimeLimit::Cpu:
      return limit_error(ErrorCode::Timeout,
                         text("The script passed its CPU time limit of {} ms.", limits.cpu_ms),
                         "Look for a loop that never ends", "cpuMs", limits.cpu_ms);
    case TimeLimit::Delay:
      return {.code = ErrorCode::QueueTimeout,
              .message = "The host kept the running job waiting for longer than pool.queue_timeout allows.",
              .hint = "The script is not at fault: the host is overloaded, or its worker was stopped."};
    case TimeLimit::ToolWait: break;
  }
  return limit_error(ErrorCode::Timeout,
                     text("The script passed its limit of {} ms for waiting on tools.", limits.tool_wait_ms),
                     "Make fewer calls, or make them together with Promise.all", "toolWaitMs",
                     limits.tool_wait_ms);
}

Error memory_error(const Limits& limits) {
  return limit_error(ErrorCode::Memory,
                     text("The script passed its memory limit of {} MB.", limits.memory_mb),
                     "Hold less at a time", "memoryMb", limits.memory_mb);
}

Error backlog_error() {
  return {.code = ErrorCode::QueueTimeout,
          .message = "The host kept the job waiting until the answers to its calls had filled its memory.",
          .hint = "The script is not at fault: the host is overloaded."};
}

Error too_deep_error(std::int64_t max_depth) {
  return {.code = ErrorCode::OutputTooLarge,
          .message = text("The result is nested more than {} levels deep.", max_depth),
          .hint = text("Flatten it. The operator sets this limit with input.max_depth (now {}).", max_depth)};
}

Error violation_error(std::string_view what) {
  return {ErrorCode::SandboxViolation, text("The worker broke the protocol: it sent {}.", what)};
}

}  // namespace sandboxd
