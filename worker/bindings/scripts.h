#pragma once

#include <v8-debug.h>
#include <v8-message.h>
#include <v8-object.h>

// Compiles a job's code, and finds places in it. A place is a Site of guest/host.d.ts, or undefined where
// none lies in a job's code.
namespace sandboxd {

void install_script_functions(v8::Isolate* isolate, v8::Local<v8::Object> host);

v8::Local<v8::Value> site_of(v8::Isolate* isolate, v8::Local<v8::Message> message);

// Of the innermost frame that is a job's own.
v8::Local<v8::Value> site_of(v8::Isolate* isolate, v8::Local<v8::StackTrace> trace);

}  // namespace sandboxd
