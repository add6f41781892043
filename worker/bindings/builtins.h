#pragma once

#include <v8-object.h>

namespace sandboxd {

// Adds to `host` the native functions that the guest's globals and modules are made of.
void install_builtins(v8::Isolate* isolate, v8::Local<v8::Object> host);

}  // namespace sandboxd
