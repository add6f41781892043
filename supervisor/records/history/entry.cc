#include "supervisor/records/history/entry.h"

#include <chrono>

#include "base/result.h"

namespace sandboxd::history {

JsonObject Entry::to_json() const {
  const auto unless_empty = [](const std::string& value) {
    return value.empty() ? std::nullopt : std::optional<std::string_view>(value);
  };
  std::string hash;
  for (const char byte : code_sha256) hash += text("{:02x}", static_cast<unsigned char>(byte));
  JsonObject json;
  json.add("jobId", job_id).add("endedAtMs", ended_at_ms).add("ok", error_code.empty());
  if (!error_code.empty()) {
    json.add("error", JsonObject()
                          .add("code", error_code)
                          .add("isSystemError", is_system_error)
                          .add_present("exitCode", exit_code));
  }
  return json.add("caller", caller)
      .add("uid", uid)
      .add("tenant", tenant)
      .add("profile", profile)
      .add("inSession", in_session)
      .add("codeSha256", unless_empty(hash))
      .add("stats", stats.to_json());
}

std::int64_t unix_time_ms() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace sandboxd::history
