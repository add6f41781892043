#pragma once

#include <optional>
#include <string_view>

#include "ipc/frames.h"
#include "supervisor/jobs/job_clock.h"
#include "supervisor/model/outcome.h"
#include "supervisor/pool/death.h"

// From evidence to an error. A message's text never decides a code.
namespace sandboxd {

// For a worker that died without a result, and without the supervisor having decided anything.
Error verdict_on_death(const Death& death);

// For a worker's own report. `details` is a JSON object. Nothing if `fault` is none that a worker may claim.
std::optional<Error> verdict_on_fault(Fault fault, std::string_view details, const Limits& limits);

Error timeout_error(TimeLimit limit, const Limits& limits);
Error memory_error(const Limits& limits);
Error backlog_error();
Error too_deep_error(std::int64_t max_depth);
Error violation_error(std::string_view what);

}  // namespace sandboxd
