#include "worker/bindings/scripts.h"

#include <array>

#include <v8-container.h>
#include <v8-exception.h>
#include <v8-function.h>
#include <v8-script.h>

#include "worker/bindings/natives.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

v8::Local<v8::Value> pair(v8::Isolate* isolate, v8::Local<v8::Value> first, v8::Local<v8::Value> second) {
  std::array elements{first, second};
  return v8::Array::New(isolate, elements.data(), elements.size());
}

// The bundles' names start otherwise, and code from `eval` has none.
bool is_job_script(v8::Isolate* isolate, v8::Local<v8::Value> name) {
  constexpr std::string_view kPrefix = "script";
  return !name.IsEmpty() && name->IsString() &&
         to_utf8(isolate, name.As<v8::String>(), kPrefix.size()) == kPrefix;
}

void compile(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsString, &v8::Value::IsString>(call)) return;
  v8::Isolate* isolate = call.GetIsolate();
  const v8::TryCatch attempt(isolate);
  v8::ScriptCompiler::Source source(call[0].As<v8::String>(), v8::ScriptOrigin(call[1]));
  // A short script calls nearly all of its functions, and compiling one lazily means parsing it twice.
  constexpr int kLongestEager = 2 * kKiB;
  const auto options = call[0].As<v8::String>()->Length() <= kLongestEager
                           ? v8::ScriptCompiler::kEagerCompile
                           : v8::ScriptCompiler::kNoCompileOptions;
  v8::Local<v8::Function> function;
  if (v8::ScriptCompiler::CompileFunction(isolate->GetCurrentContext(), &source, 0, nullptr, 0, nullptr,
                                          options)
          .ToLocal(&function)) {
    call.GetReturnValue().Set(function);
  } else {
    call.GetReturnValue().Set(pair(isolate, attempt.Exception(), site_of(isolate, attempt.Message())));
  }
}

void locate(const NativeCall& call) {
  call.GetReturnValue().Set(site_of(call.GetIsolate(), v8::Exception::GetStackTrace(call[0])));
}

}  // namespace

void install_script_functions(v8::Isolate* isolate, v8::Local<v8::Object> host) {
  install_natives(isolate, host, std::to_array<Native>({{"compile", compile}, {"locate", locate}}));
}

v8::Local<v8::Value> site_of(v8::Isolate* isolate, v8::Local<v8::Message> message) {
  if (message.IsEmpty()) return v8::Undefined(isolate);
  const v8::Local<v8::Value> name = message->GetScriptResourceName();
  if (!is_job_script(isolate, name)) return site_of(isolate, message->GetStackTrace());
  return pair(isolate, name, v8::Integer::New(isolate, message->GetStartPosition()));
}

v8::Local<v8::Value> site_of(v8::Isolate* isolate, v8::Local<v8::StackTrace> trace) {
  for (int index = 0; !trace.IsEmpty() && index < trace->GetFrameCount(); ++index) {
    const v8::Local<v8::StackFrame> frame = trace->GetFrame(isolate, index);
    if (is_job_script(isolate, frame->GetScriptName()))
      return pair(isolate, frame->GetScriptName(), v8::Integer::New(isolate, frame->GetSourcePosition()));
  }
  return v8::Undefined(isolate);
}

}  // namespace sandboxd
