#pragma once

#include <optional>

#include "policy/config/config.h"
#include "supervisor/jobs/job.h"

namespace sandboxd {

// Why a request's code or data cannot be run, if that is so.
std::optional<Error> check_input(const JobRequest& request, const Config::Input& limits);

}  // namespace sandboxd
