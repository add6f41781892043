#pragma once

#include "supervisor/api/file_requests.h"
#include "supervisor/jobs/sessions.h"

namespace sandboxd {

// `file.write`, `file.read`, `file.list` and `file.delete`.
void add_file_methods(Methods& methods, FileRequests& requests, const Sessions& sessions);

}  // namespace sandboxd
