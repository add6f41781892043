#include "worker/builtins/builtins.h"

#include <v8-context.h>
#include <v8-function.h>

#include "worker/engine/strings.h"
#include "worker/job/engine_functions.h"

namespace sandboxd {
namespace {

void load(const v8::FunctionCallbackInfo<v8::Value>& call) {
  v8::Isolate* isolate = call.GetIsolate();
  if (!call[0]->IsString()) return;
  const std::string name = to_utf8(isolate, call[0].As<v8::String>(), 64);
  v8::Local<v8::Value> exports;
  if (load_bundle(isolate, name, call.Data().As<v8::Object>()).ToLocal(&exports)) {
    call.GetReturnValue().Set(exports);
  }
}

}  // namespace

void install_builtins(v8::Isolate* isolate, v8::Local<v8::Object> host) {
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  host->Set(context, to_js(isolate, "load"), v8::Function::New(context, load, host).ToLocalChecked()).Check();
}

}  // namespace sandboxd
