#pragma once

#include <functional>

#include "policy/config/config.h"
#include "supervisor/api/document.h"
#include "supervisor/model/request.h"

namespace sandboxd {

struct SessionTerms;

// Gives the terms of a request's session; null if it has none.
using TermsOf = std::function<const SessionTerms*(const JobRequest&)>;

// The error names the field at fault.
Result<JobRequest> parse_execute_params(const Members& members, const Config& config,
                                        const TermsOf& terms_of = nullptr);

}  // namespace sandboxd
