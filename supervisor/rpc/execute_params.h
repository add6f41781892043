#pragma once

#include "supervisor/jobs/job.h"
#include "supervisor/rpc/document.h"

namespace sandboxd {

// The error names the field at fault.
Result<JobRequest> parse_execute_params(const Members& members, const Limits& ceilings);

}  // namespace sandboxd
