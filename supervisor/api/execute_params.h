#pragma once

#include "supervisor/api/document.h"
#include "supervisor/model/request.h"

namespace sandboxd {

// The error names the field at fault.
Result<JobRequest> parse_execute_params(const Members& members, const Limits& ceilings);

}  // namespace sandboxd
