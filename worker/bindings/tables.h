#pragma once

#include <span>

#include <v8-primitive.h>

#include "worker/bindings/natives.h"

namespace sandboxd {

// guest/globals/builtins.d.ts describes each function. Their arguments come from scripts, so they trust none.
std::span<const Native> clone_natives();
std::span<const Native> compression_natives();
std::span<const Native> microtask_natives();
std::span<const Native> reflection_natives();
std::span<const Native> region_natives();
std::span<const Native> text_natives();
std::span<const Native> type_natives();

// An empty result means that an exception is on its way to the caller.
template <typename Call, typename Value>
void return_if_present(const Call& call, v8::MaybeLocal<Value> result) {
  if (v8::Local<Value> value; result.ToLocal(&value)) call.GetReturnValue().Set(value);
}

}  // namespace sandboxd
