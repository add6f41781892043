#pragma once

#include <v8-object.h>

#include "base/result.h"

namespace sandboxd {

// All that sql.so exports, under the name kSqlModule.
struct SqlModule {
  // Once, before confinement.
  Result<> (*prepare)();
  // What `require("#duckdb")` gives: see profiles/data/duckdb/native.d.ts.
  v8::Local<v8::Object> (*make_exports)(v8::Isolate* isolate);
};

}  // namespace sandboxd
