#pragma once

#include "base/result.h"
#include "worker/engine/engine.h"
#include "worker/job/guest.h"
#include "worker/sql/module.h"
#include "worker/template/profile_files.h"

namespace sandboxd {

// In the confined template: compiles and runs a profile's libraries, and then its warm-up. The other half is
// guest/runtime/loading.js. A failure starts with the path of the file at fault. `sql` may be null.
Result<> load_libraries(Engine& engine, Guest& guest, ProfileFiles files, const SqlModule* sql);

}  // namespace sandboxd
