// V8 does not say whether its microtask queue is empty. But an interrupt is served as soon as any JavaScript
// runs, so a native microtask that asks for one learns, on its next turn, whether others ran in between.

#include <array>

#include <v8-function.h>
#include <v8-persistent-handle.h>

#include "worker/bindings/tables.h"

namespace sandboxd {
namespace {

struct MicrotaskWatch {
  v8::Global<v8::Function> on_overrun;
  std::uint32_t rounds_left = 0;
  bool has_script_run = false;
};

void look_at_microtasks(void* data) {
  auto* watch = static_cast<MicrotaskWatch*>(data);
  if (!watch->has_script_run) return;
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const v8::HandleScope handles(isolate);
  if (watch->rounds_left == 0) return isolate->EnqueueMicrotask(watch->on_overrun.Get(isolate));
  --watch->rounds_left;
  watch->has_script_run = false;
  isolate->RequestInterrupt(
      [](v8::Isolate*, void* same) { static_cast<MicrotaskWatch*>(same)->has_script_run = true; }, watch);
  isolate->EnqueueMicrotask(look_at_microtasks, watch);
}

void watch_microtasks(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsUint32, &v8::Value::IsFunction>(call)) return;
  // An interrupt cannot be withdrawn, so what it writes to is never freed.
  static auto* watch = new MicrotaskWatch;
  v8::Isolate* isolate = call.GetIsolate();
  *watch = {{isolate, call[1].As<v8::Function>()}, call[0].As<v8::Uint32>()->Value(), true};
  isolate->EnqueueMicrotask(look_at_microtasks, watch);
}

constexpr auto kMicrotaskNatives = std::to_array<Native>({{"watchMicrotasks", watch_microtasks}});

}  // namespace

std::span<const Native> microtask_natives() {
  return kMicrotaskNatives;
}

}  // namespace sandboxd
