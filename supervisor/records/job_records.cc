#include "supervisor/records/job_records.h"

namespace sandboxd {

void log_outcome(Logger& log, const Job& job, const Outcome& outcome) {
  const Error* error = outcome.error ? &*outcome.error : nullptr;
  const bool is_ours = error != nullptr && error->is_system_error();
  const LogLevel level = is_ours ? LogLevel::Error : error != nullptr ? LogLevel::Warning : LogLevel::Info;
  if (!log.shows(level)) return;
  log.write(level, error != nullptr ? "job failed" : "job done",
            {{"jobId", job.id},
             {"code", error != nullptr ? kind_of(error->code).name : ""},
             {"reason", is_ours ? error->message : ""},
             job.owner.log_field(),
             {"tenant", job.request.tenant},
             {"profile", job.request.profile},
             {"wallMs", outcome.stats.wall_ms}});
}

}  // namespace sandboxd
