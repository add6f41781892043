#include "worker/bindings/engine_functions.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <string>

#include <v8.h>

#include "base/os/random.h"
#include "worker/bindings/natives.h"
#include "worker/engine/embedded.h"
#include "worker/engine/strings.h"
#include "worker/memory/allocation_watch.h"

namespace sandboxd {
namespace {

void fill_with_random(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsArrayBufferView>(call)) return;
  const auto view = call[0].As<v8::ArrayBufferView>();
  fill_random({static_cast<std::byte*>(view->Buffer()->Data()) + view->ByteOffset(), view->ByteLength()});
}

void now(const NativeCall& call) {
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now().time_since_epoch();
  call.GetReturnValue().Set(time.count());
}

void was_refused_memory(const NativeCall& call) {
  call.GetReturnValue().Set(allocation_was_refused());
}

void async_context(const NativeCall& call) {
  call.GetReturnValue().Set(call.GetIsolate()->GetContinuationPreservedEmbedderDataV2().As<v8::Value>());
}

void set_async_context(const NativeCall& call) {
  call.GetIsolate()->SetContinuationPreservedEmbedderDataV2(call[0]);
}

void cpu_microseconds(const NativeCall& call) {
  static_assert(CLOCKS_PER_SEC == std::micro::den);
  call.GetReturnValue().Set(static_cast<double>(std::clock()));
}

void memory_usage(const NativeCall& call) {
  v8::Isolate* isolate = call.GetIsolate();
  v8::HeapStatistics heap;
  isolate->GetHeapStatistics(&heap);
  const auto number = [&](std::size_t bytes) -> v8::Local<v8::Value> {
    return v8::Number::New(isolate, static_cast<double>(bytes));
  };
  std::array sizes{number(heap.total_heap_size()), number(heap.used_heap_size()),
                   number(heap.external_memory())};
  call.GetReturnValue().Set(v8::Array::New(isolate, sizes.data(), sizes.size()));
}

constexpr auto kFunctions = std::to_array<Native>({
    {"asyncContext", async_context},
    {"cpuMicroseconds", cpu_microseconds},
    {"fillRandom", fill_with_random},
    {"memoryUsage", memory_usage},
    {"now", now},
    {"setAsyncContext", set_async_context},
    {"wasRefusedMemory", was_refused_memory},
});

}  // namespace

void install_engine_functions(v8::Isolate* isolate, v8::Local<v8::Object> host) {
  install_natives(isolate, host, kFunctions);
}

v8::MaybeLocal<v8::Function> compile_bundle(v8::Isolate* isolate, std::string_view name,
                                            v8::ScriptCompiler::CompileOptions options) {
  const auto bundle = std::ranges::find(embedded_bundles(), name, &EmbeddedBundle::name);
  if (bundle == embedded_bundles().end()) {
    isolate->ThrowError("no such bundle");
    return {};
  }
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  v8::ScriptCompiler::Source source(refer_to_text(isolate, bundle->source),
                                    v8::ScriptOrigin(to_js(isolate, std::string("sandboxd:").append(name))));
  v8::Local<v8::String> parameter = to_js(isolate, "host");
  return v8::ScriptCompiler::CompileFunction(context, &source, 1, &parameter, 0, nullptr, options);
}

v8::MaybeLocal<v8::Value> load_bundle(v8::Isolate* isolate, std::string_view name,
                                      v8::Local<v8::Object> host) {
  v8::Local<v8::Function> body;
  if (!compile_bundle(isolate, name, v8::ScriptCompiler::kNoCompileOptions).ToLocal(&body)) return {};
  v8::Local<v8::Value> argument = host;
  return body->Call(isolate->GetCurrentContext(), v8::Undefined(isolate), 1, &argument);
}

}  // namespace sandboxd
