#pragma once

#include <initializer_list>
#include <string_view>

#include <v8-object.h>
#include <v8-persistent-handle.h>

#include "policy/result.h"
#include "worker/job/host.h"

namespace sandboxd {

// The guest runtime, which is what guest/runtime/index.js exports.
class Guest {
 public:
  explicit Guest(v8::Isolate* isolate) : isolate_(isolate) {}

  Result<> load(Host& host);

  // Calls one of the exports. They catch the script's exceptions, so a failure here is the runtime's own.
  Result<v8::Local<v8::Value>> call(std::string_view name,
                                    std::initializer_list<v8::Local<v8::Value>> arguments = {});

 private:
  v8::Isolate* isolate_;
  v8::Global<v8::Object> exports_;
};

}  // namespace sandboxd
