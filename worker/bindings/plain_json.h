#pragma once

#include <v8-object.h>

namespace sandboxd {

// `stringifyPlain` and `kindOf`, which guest/runtime/encode.js builds on. No script may have run yet.
void install_json_functions(v8::Isolate* isolate, v8::Local<v8::Object> host);

}  // namespace sandboxd
