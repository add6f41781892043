#pragma once

#include <v8-container.h>

#include "base/result.h"
#include "worker/sql/duckdb_api.h"

namespace sandboxd {

// A copy of the next chunk, as a struct's Vector of profiles/data/duckdb/native.d.ts. Undefined at the end.
Result<v8::Local<v8::Value>> fetch_rows(v8::Isolate* isolate, duck::QueryResult& result);

}  // namespace sandboxd
