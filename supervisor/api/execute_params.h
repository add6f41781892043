#pragma once

#include <functional>

#include "supervisor/api/document.h"
#include "supervisor/model/environment.h"
#include "supervisor/model/request.h"

namespace sandboxd {

// The error names the field at fault.
// Gives the defaults of a request's session; null if it has none.
using DefaultsOf = std::function<const Environment*(const JobRequest&)>;

Result<JobRequest> parse_execute_params(const Members& members, const Limits& ceilings,
                                        const DefaultsOf& defaults_of = nullptr);

}  // namespace sandboxd
