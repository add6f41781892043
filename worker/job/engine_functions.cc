#include "worker/job/engine_functions.h"

#include <algorithm>
#include <array>
#include <chrono>

#include <v8.h>

#include "policy/os/random.h"
#include "policy/result.h"
#include "worker/engine/allocation_watch.h"
#include "worker/engine/embedded.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

using Call = v8::FunctionCallbackInfo<v8::Value>;

constexpr std::string_view kScriptName = "script.js";

v8::Local<v8::Value> position(v8::Isolate* isolate, int line, int column) {
  std::array<v8::Local<v8::Value>, 2> pair{v8::Integer::New(isolate, line),
                                           v8::Integer::New(isolate, column)};
  return v8::Array::New(isolate, pair.data(), pair.size());
}

void evaluate(const Call& call) {
  v8::Isolate* isolate = call.GetIsolate();
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  v8::ScriptOrigin origin(to_js(isolate, kScriptName), 0, call[1].As<v8::Int32>()->Value());
  v8::Local<v8::Script> script;
  v8::Local<v8::Value> value;
  if (v8::Script::Compile(context, call[0].As<v8::String>(), &origin).ToLocal(&script) &&
      script->Run(context).ToLocal(&value)) {
    call.GetReturnValue().Set(value);
  }
}

void check_syntax(const Call& call) {
  v8::Isolate* isolate = call.GetIsolate();
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  const v8::TryCatch attempt(isolate);
  v8::ScriptOrigin origin(to_js(isolate, kScriptName), 0, call[1].As<v8::Int32>()->Value());
  if (!v8::Script::Compile(context, call[0].As<v8::String>(), &origin).IsEmpty()) return;
  const v8::Local<v8::Message> message = attempt.Message();
  std::array<v8::Local<v8::Value>, 2> fault{
      attempt.Exception(),
      position(isolate, message->GetLineNumber(context).FromMaybe(1), message->GetStartColumn() + 1)};
  call.GetReturnValue().Set(v8::Array::New(isolate, fault.data(), fault.size()));
}

void locate(const Call& call) {
  v8::Isolate* isolate = call.GetIsolate();
  const v8::Local<v8::StackTrace> trace = v8::Exception::GetStackTrace(call[0]);
  for (int index = 0; !trace.IsEmpty() && index < trace->GetFrameCount(); ++index) {
    const v8::Local<v8::StackFrame> frame = trace->GetFrame(isolate, index);
    const v8::Local<v8::String> name = frame->GetScriptName();
    if (name.IsEmpty() || !name->StringEquals(to_js(isolate, kScriptName))) continue;
    return call.GetReturnValue().Set(position(isolate, frame->GetLineNumber(), frame->GetColumn()));
  }
}

void fill_with_random(const Call& call) {
  const auto view = call[0].As<v8::ArrayBufferView>();
  fill_random({static_cast<std::byte*>(view->Buffer()->Data()) + view->ByteOffset(), view->ByteLength()});
}

void now(const Call& call) {
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now().time_since_epoch();
  call.GetReturnValue().Set(time.count());
}

void was_refused_memory(const Call& call) {
  call.GetReturnValue().Set(allocation_was_refused());
}

struct EngineFunction {
  std::string_view name;
  v8::FunctionCallback callback;
};

constexpr auto kFunctions = std::to_array<EngineFunction>({
    {"checkSyntax", check_syntax},
    {"evaluate", evaluate},
    {"fillRandom", fill_with_random},
    {"locate", locate},
    {"now", now},
    {"wasRefusedMemory", was_refused_memory},
});

}  // namespace

void install_engine_functions(v8::Isolate* isolate, v8::Local<v8::Object> host) {
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  for (const auto& [name, callback] : kFunctions) {
    host->Set(context, to_js(isolate, name), v8::Function::New(context, callback).ToLocalChecked()).Check();
  }
}

v8::MaybeLocal<v8::Value> load_bundle(v8::Isolate* isolate, std::string_view name,
                                      v8::Local<v8::Object> host) {
  const auto bundle = std::ranges::find(embedded_bundles(), name, &EmbeddedBundle::name);
  if (bundle == embedded_bundles().end()) {
    isolate->ThrowError("no such bundle");
    return {};
  }
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  v8::ScriptCompiler::Source source(refer_to_text(isolate, bundle->source),
                                    v8::ScriptOrigin(to_js(isolate, text("sandboxd:{}", name))));
  v8::Local<v8::String> parameter = to_js(isolate, "host");
  v8::Local<v8::Function> body;
  if (!v8::ScriptCompiler::CompileFunction(context, &source, 1, &parameter).ToLocal(&body)) return {};
  v8::Local<v8::Value> argument = host;
  return body->Call(context, v8::Undefined(isolate), 1, &argument);
}

}  // namespace sandboxd
