#include "worker/bindings/builtins.h"

#include <array>
#include <tuple>

#include <v8-context.h>
#include <v8-function.h>
#include <v8-primitive.h>

#include "worker/bindings/crypto/crypto.h"
#include "worker/bindings/engine_functions.h"
#include "worker/bindings/tables.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

template <v8::ScriptCompiler::CompileOptions options>
void compile(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsString>(call)) return;
  constexpr std::size_t kLongestName = 64;
  const std::string name = to_utf8(call.GetIsolate(), call[0].As<v8::String>(), kLongestName);
  return_if_present(call, compile_bundle(call.GetIsolate(), name, options));
}

void compute_property(v8::Local<v8::Name> /*name*/, const v8::PropertyCallbackInfo<v8::Value>& access) {
  v8::Isolate* isolate = access.GetIsolate();
  return_if_present(access, access.Data().As<v8::Function>()->Call(isolate->GetCurrentContext(),
                                                                   v8::Undefined(isolate), 0, nullptr));
}

// Unlike a getter, this looks like any other data property from the start.
void define_lazily(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsObject, &v8::Value::IsName, &v8::Value::IsFunction>(call)) return;
  std::ignore = call[0].As<v8::Object>()->SetLazyDataProperty(call.GetIsolate()->GetCurrentContext(),
                                                              call[1].As<v8::Name>(), compute_property,
                                                              call[2], v8::DontEnum);
}

constexpr auto kLoadingNatives = std::to_array<Native>({
    {"compileBundle", compile<v8::ScriptCompiler::kNoCompileOptions>},
    {"compileWholeBundle", compile<v8::ScriptCompiler::kEagerCompile>},
    {"defineLazily", define_lazily},
});

}  // namespace

void install_builtins(v8::Isolate* isolate, v8::Local<v8::Object> host) {
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  // Or an accessor that a script put on Object.prototype could be handed `host` as its `this`.
  host->SetPrototypeV2(context, v8::Null(isolate)).Check();
  install_natives(isolate, host, kLoadingNatives);
  install_natives(isolate, host, microtask_natives());
  install_natives(isolate, host, text_natives());
  install_natives(isolate, host, reflection_natives());
  install_natives(isolate, host, region_natives());
  install_natives(isolate, host, clone_natives());
  install_natives(isolate, host, compression_natives());

  const v8::Local<v8::Object> types = v8::Object::New(isolate);
  install_natives(isolate, types, type_natives());
  host->Set(context, to_js(isolate, "types"), types).Check();
  host->Set(context, to_js(isolate, "crypto"), start_crypto(isolate)).Check();
}

}  // namespace sandboxd
