#pragma once

#include "supervisor/sessions/sessions.h"
#include "supervisor/workspace/file_requests.h"

namespace sandboxd {

// `file.write`, `file.read`, `file.list` and `file.delete`.
void add_file_methods(Methods& methods, FileRequests& requests, const Sessions& sessions);

}  // namespace sandboxd
