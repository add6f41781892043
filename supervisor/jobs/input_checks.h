#pragma once

#include <optional>

#include "policy/config/config.h"
#include "supervisor/jobs/job.h"

namespace sandboxd {

// Why a request's code, data or `collect` cannot be taken, if that is so.
std::optional<Error> check_input(const JobRequest& request, const Config::Input& limits);

}  // namespace sandboxd
