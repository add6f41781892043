#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include <v8-function.h>
#include <v8-object.h>
#include <v8-persistent-handle.h>
#include <v8-promise.h>

#include "base/result.h"
#include "worker/bindings/host.h"

namespace sandboxd {

// The guest runtime, which is what guest/runtime/index.js exports.
class Guest {
 public:
  using Arguments = std::initializer_list<v8::Local<v8::Value>>;

  explicit Guest(v8::Isolate* isolate) : isolate_(isolate) {}
  Guest(const Guest&) = delete;

  Result<> load(Host& host);

  // Calls one of the exports. A failure is the runtime's own.
  Result<v8::Local<v8::Value>> call(std::string_view name, Arguments arguments = {});

  // Calls one that runs the job's code. An exception ends the job, and the result is then undefined.
  Result<v8::Local<v8::Value>> run(std::string_view name, Arguments arguments = {});

 private:
  void keep_exports(v8::Local<v8::Object> exports);
  v8::MaybeLocal<v8::Value> invoke(std::string_view name, Arguments arguments);

  // V8 calls these.
  static v8::MaybeLocal<v8::Value> format_stack(v8::Local<v8::Context> context, v8::Local<v8::Value> error,
                                                v8::Local<v8::Array> call_sites);
  static void track_rejection(v8::PromiseRejectMessage message);
  static v8::MaybeLocal<v8::Promise> import_dynamically(v8::Local<v8::Context> context,
                                                        v8::Local<v8::Data> options,
                                                        v8::Local<v8::Value> referrer,
                                                        v8::Local<v8::String> specifier,
                                                        v8::Local<v8::FixedArray> attributes);

  v8::Isolate* isolate_;
  std::map<std::string, v8::Global<v8::Function>, std::less<>> exports_;
};

}  // namespace sandboxd
