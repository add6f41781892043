#include "supervisor/model/outcome.h"

namespace sandboxd {

JsonObject Error::to_json() const {
  JsonObject json;
  json.add("code", kind_of(code).name)
      .add("isSystemError", is_system_error())
      .add("retryable", retryable)
      .add_present("name", name)
      .add("message", message)
      .add_present("line", line)
      .add_present("column", column)
      .add_present("sourceLine", source_line)
      .add_present("stack", stack)
      .add_present("hint", hint)
      .add_present("exitCode", exit_code)
      .add_present("signal", signal);
  return json;
}

JsonObject Stats::to_json() const {
  JsonObject json;
  json.add("wallMs", wall_ms)
      .add("cpuMs", cpu_ms)
      .add("queueMs", queue_ms)
      .add("toolWaitMs", tool_wait_ms)
      .add_present("approvalWaitMs", approval_wait_ms)
      .add("toolCalls", tool_calls)
      .add_present("requests", requests)
      .add("heapMb", heap_mb)
      .add("peakMemoryMb", peak_memory_mb)
      .add_present("reused", is_reused);
  return json;
}

SplitText Outcome::to_json() const {
  JsonObject head;
  head.add("ok", !error).add("jobId", job_id);
  JsonObject tail;
  if (logs_truncated) tail.add("logsTruncated", true);
  if (state_reset) tail.add("stateReset", true);
  tail.add("stats", stats.to_json());

  // The tail's members follow the log, in the same object.
  return {head.up_to(error ? "error" : "value"),
          error ? SharedText(error->to_json().str()) : value,
          files.size() > 0 ? R"(,"files":)" : "",
          files,
          R"(,"logs":[)",
          logs,
          "],",
          std::move(tail).str().substr(1)};
}

}  // namespace sandboxd
