#pragma once

#include "supervisor/api/params.h"
#include "supervisor/model/environment.h"

namespace sandboxd {

// `env`, `timeZone` and `locale`, which `execute` and `session.open` both take.
Environment read_environment(Params& params);

}  // namespace sandboxd
