#pragma once

#include <v8-object.h>
#include <v8-script.h>

namespace sandboxd {

// Adds to `host` what the guest runtime needs from V8 and cannot do in JavaScript. guest/host.d.ts describes
// each function.
void install_engine_functions(v8::Isolate* isolate, v8::Local<v8::Object> host);

// The embedded bundle of this name, as a function that takes `host`. Empty after an exception.
v8::MaybeLocal<v8::Function> compile_bundle(v8::Isolate* isolate, std::string_view name,
                                            v8::ScriptCompiler::CompileOptions options);

// Runs the embedded bundle of this name, and gives what it exports. Empty after an exception.
v8::MaybeLocal<v8::Value> load_bundle(v8::Isolate* isolate, std::string_view name,
                                      v8::Local<v8::Object> host);

}  // namespace sandboxd
