#include "worker/job/guest.h"

#include <v8-context.h>
#include <v8-exception.h>
#include <v8-function.h>
#include <v8-message.h>

#include "worker/builtins/builtins.h"
#include "worker/engine/strings.h"
#include "worker/job/engine_functions.h"

namespace sandboxd {
namespace {

std::unexpected<std::string> caught(v8::Isolate* isolate, const v8::TryCatch& attempt) {
  const v8::Local<v8::Message> message = attempt.Message();
  return std::unexpected(message.IsEmpty() ? "it was terminated" : to_utf8(isolate, message->Get(), kKiB));
}

}  // namespace

Result<> Guest::load(Host& host) {
  const v8::HandleScope handles(isolate_);
  const v8::TryCatch attempt(isolate_);
  const v8::Local<v8::Object> functions = v8::Object::New(isolate_);
  host.install(functions);
  install_engine_functions(isolate_, functions);
  install_builtins(isolate_, functions);
  v8::Local<v8::Value> exports;
  if (!load_bundle(isolate_, "runtime", functions).ToLocal(&exports)) return caught(isolate_, attempt);
  exports_.Reset(isolate_, exports.As<v8::Object>());
  return {};
}

Result<v8::Local<v8::Value>> Guest::call(std::string_view name,
                                         std::initializer_list<v8::Local<v8::Value>> arguments) {
  const v8::TryCatch attempt(isolate_);
  const v8::Local<v8::Context> context = isolate_->GetCurrentContext();
  v8::Local<v8::Value> function;
  v8::Local<v8::Value> result;
  if (!exports_.Get(isolate_)->Get(context, to_js(isolate_, name)).ToLocal(&function) ||
      !function.As<v8::Function>()
           ->Call(context, v8::Undefined(isolate_), static_cast<int>(arguments.size()),
                  const_cast<v8::Local<v8::Value>*>(arguments.begin()))
           .ToLocal(&result)) {
    return caught(isolate_, attempt);
  }
  return result;
}

}  // namespace sandboxd
