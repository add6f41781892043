#include "worker/job/guest.h"

#include <v8-container.h>
#include <v8-context.h>
#include <v8-exception.h>
#include <v8-function.h>
#include <v8-message.h>
#include <v8-promise.h>

#include "worker/bindings/builtins.h"
#include "worker/bindings/engine_functions.h"
#include "worker/bindings/plain_json.h"
#include "worker/bindings/scripts.h"
#include "worker/engine/isolate_slots.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

Guest& current_guest() {
  return *static_cast<Guest*>(v8::Isolate::GetCurrent()->GetData(kGuestSlot));
}

std::unexpected<std::string> caught(v8::Isolate* isolate, const v8::TryCatch& attempt) {
  const v8::Local<v8::Message> message = attempt.Message();
  return std::unexpected(message.IsEmpty() ? "it was terminated" : to_utf8(isolate, message->Get(), kKiB));
}

// In a context of its own, and with no native function.
v8::MaybeLocal<v8::Value> load_bundle_apart(v8::Isolate* isolate, std::string_view name) {
  const v8::Context::Scope apart(v8::Context::New(isolate));
  return load_bundle(isolate, name, v8::Object::New(isolate));
}

}  // namespace

Result<> Guest::load(Host& host) {
  const v8::HandleScope handles(isolate_);
  const v8::TryCatch attempt(isolate_);
  const v8::Local<v8::Object> functions = v8::Object::New(isolate_);
  host.install(functions);
  install_engine_functions(isolate_, functions);
  install_script_functions(isolate_, functions);
  install_json_functions(isolate_, functions);
  install_builtins(isolate_, functions);
  v8::Local<v8::Value> code;
  if (!load_bundle_apart(isolate_, "code").ToLocal(&code)) return caught(isolate_, attempt);
  functions->Set(isolate_->GetCurrentContext(), to_js(isolate_, "code"), code).Check();
  v8::Local<v8::Value> exports;
  if (!load_bundle(isolate_, "runtime", functions).ToLocal(&exports)) return caught(isolate_, attempt);
  keep_exports(exports.As<v8::Object>());

  isolate_->SetData(kGuestSlot, this);
  isolate_->SetPrepareStackTraceCallback(format_stack);
  isolate_->SetPromiseRejectCallback(track_rejection);
  isolate_->SetHostImportModuleDynamicallyCallback(import_dynamically);
  return {};
}

void Guest::keep_exports(v8::Local<v8::Object> exports) {
  const v8::Local<v8::Context> context = isolate_->GetCurrentContext();
  const v8::Local<v8::Array> names = exports->GetOwnPropertyNames(context).ToLocalChecked();
  for (std::uint32_t index = 0; index < names->Length(); ++index) {
    const auto name = names->Get(context, index).ToLocalChecked().As<v8::String>();
    exports_[to_utf8(isolate_, name, kKiB)].Reset(
        isolate_, exports->Get(context, name).ToLocalChecked().As<v8::Function>());
  }
}

Result<v8::Local<v8::Value>> Guest::call(std::string_view name, Arguments arguments) {
  const v8::TryCatch attempt(isolate_);
  v8::Local<v8::Value> result;
  if (invoke(name, arguments).ToLocal(&result)) return result;
  return caught(isolate_, attempt);
}

Result<v8::Local<v8::Value>> Guest::run(std::string_view name, Arguments arguments) {
  const v8::TryCatch attempt(isolate_);
  v8::Local<v8::Value> result;
  if (invoke(name, arguments).ToLocal(&result)) return result;
  // The job has ended, in a session.
  if (attempt.HasTerminated()) return v8::Undefined(isolate_);
  return call("failWithThrown", {attempt.Exception(), site_of(isolate_, attempt.Message())});
}

v8::MaybeLocal<v8::Value> Guest::invoke(std::string_view name, Arguments arguments) {
  return exports_.find(name)->second.Get(isolate_)->Call(
      isolate_->GetCurrentContext(), v8::Undefined(isolate_), static_cast<int>(arguments.size()),
      const_cast<v8::Local<v8::Value>*>(arguments.begin()));
}

v8::MaybeLocal<v8::Value> Guest::format_stack(v8::Local<v8::Context> /*context*/, v8::Local<v8::Value> error,
                                              v8::Local<v8::Array> call_sites) {
  return current_guest().invoke("formatStack", {error, call_sites});
}

void Guest::track_rejection(v8::PromiseRejectMessage message) {
  Guest& guest = current_guest();
  // With the stack nearly full these calls fail, and only a warning is lost.
  if (message.GetEvent() == v8::kPromiseRejectWithNoHandler) {
    constexpr int kFrames = 4;
    const auto site = site_of(guest.isolate_, v8::StackTrace::CurrentStackTrace(guest.isolate_, kFrames));
    std::ignore = guest.call("noteRejection", {message.GetPromise(), message.GetValue(), site});
  } else if (message.GetEvent() == v8::kPromiseHandlerAddedAfterReject) {
    std::ignore = guest.call("forgetRejection", {message.GetPromise()});
  }
}

v8::MaybeLocal<v8::Promise> Guest::import_dynamically(v8::Local<v8::Context> /*context*/,
                                                      v8::Local<v8::Data> /*options*/,
                                                      v8::Local<v8::Value> /*referrer*/,
                                                      v8::Local<v8::String> specifier,
                                                      v8::Local<v8::FixedArray> /*attributes*/) {
  v8::Local<v8::Value> promise;
  if (!current_guest().invoke("importDynamically", {specifier}).ToLocal(&promise)) return {};
  return promise.As<v8::Promise>();
}

}  // namespace sandboxd
