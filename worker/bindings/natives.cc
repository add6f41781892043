#include "worker/bindings/natives.h"

#include <v8-array-buffer.h>
#include <v8-context.h>
#include <v8-function.h>

#include "worker/engine/strings.h"

namespace sandboxd {

void install_natives(v8::Isolate* isolate, v8::Local<v8::Object> host, std::span<const Native> natives,
                     v8::Local<v8::Value> data) {
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  for (const auto& [name, callback] : natives) {
    host->Set(context, to_js(isolate, name), v8::Function::New(context, callback, data).ToLocalChecked())
        .Check();
  }
}

std::span<char> bytes_of_view(v8::Local<v8::Value> value) {
  const auto view = value.As<v8::ArrayBufferView>();
  if (view->ByteLength() == 0) return {};
  return {static_cast<char*>(view->Buffer()->Data()) + view->ByteOffset(), view->ByteLength()};
}

}  // namespace sandboxd
