#pragma once

#include "base/result.h"
#include "ipc/template_messages.h"
#include "worker/sql/module.h"

namespace sandboxd {

// Loads DuckDB for a profile that has the library `duckdb`. Null for any other, which maps none of its 61 MB.
// Must come before confinement.
Result<const SqlModule*> load_sql_module(const TemplateArguments& arguments);

}  // namespace sandboxd
