#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ipc/json/writer.h"
#include "supervisor/model/outcome.h"

namespace sandboxd::history {

// All that is kept of a job: never its code, data, value, logs, session id or error text.
struct Entry {
  std::string job_id;
  // Since the Unix epoch.
  std::int64_t ended_at_ms = 0;
  std::string caller;
  // Only for a job that came over the socket.
  std::optional<std::int64_t> uid;
  std::string tenant;
  std::string profile;
  bool in_session = false;
  // Empty for a success. It is text, since the file outlives this version's list of codes.
  std::string error_code;
  bool is_system_error = false;
  std::optional<std::int64_t> exit_code;
  Stats stats;
  // The 32 bytes of the digest; empty where the code was not hashed.
  std::string code_sha256;

  JsonObject to_json() const;
};

std::int64_t unix_time_ms();

}  // namespace sandboxd::history
