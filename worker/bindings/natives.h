#pragma once

#include <span>
#include <string_view>

#include <v8-function-callback.h>
#include <v8-isolate.h>
#include <v8-object.h>

// What the native functions behind guest/host.d.ts have in common.
namespace sandboxd {

using NativeCall = v8::FunctionCallbackInfo<v8::Value>;

struct Native {
  std::string_view name;
  v8::FunctionCallback callback;
};

void install_natives(v8::Isolate* isolate, v8::Local<v8::Object> host, std::span<const Native> natives,
                     v8::Local<v8::Value> data = {});

// Empty for a view that is detached, or that its buffer has shrunk away from. Valid until JavaScript runs.
std::span<char> bytes_of_view(v8::Local<v8::Value> value);

// Whether the first arguments pass `checks`, such as &v8::Value::IsString. If not, it has thrown.
template <auto... checks>
bool has_arguments(const NativeCall& call) {
  int index = 0;
  if ((((*call[index++])->*checks)() && ...)) return true;
  call.GetIsolate()->ThrowError("an argument has the wrong type");
  return false;
}

}  // namespace sandboxd
