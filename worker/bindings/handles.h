#pragma once

#include <memory>
#include <unordered_map>

#include <v8-external.h>
#include <v8-persistent-handle.h>

#include "worker/bindings/natives.h"

namespace sandboxd {

// The native objects of one type that guest code holds. Each lives until its handle is closed or collected.
// A handle holds an address, which is looked up here, so that a closed or foreign one is harmless.
template <typename Owner>
class Handles {
 public:
  using Object = Owner::element_type;

  // Makes a new handle the result of `call`.
  static void give(const NativeCall& call, Owner owner) {
    Object* address = owner.get();
    const auto handle = v8::External::New(call.GetIsolate(), address, v8::kExternalPointerTypeTagDefault);
    Entry& entry = entries()[address] = {std::move(owner), {call.GetIsolate(), handle}};
    entry.handle.SetWeak(
        &entry,
        [](const v8::WeakCallbackInfo<Entry>& dead) { entries().erase(dead.GetParameter()->owner.get()); },
        v8::WeakCallbackType::kParameter);
    call.GetReturnValue().Set(handle);
  }

  // The object of an argument. Null after throwing.
  static Object* find(const NativeCall& call, int index = 0) {
    const auto found = entries().find(address_in(call[index]));
    if (found != entries().end()) return found->second.owner.get();
    call.GetIsolate()->ThrowError("the handle is closed");
    return nullptr;
  }

  static void close(const NativeCall& call) { entries().erase(address_in(call[0])); }

 private:
  struct Entry {
    Owner owner;
    v8::Global<v8::External> handle;
  };

  static const void* address_in(v8::Local<v8::Value> handle) {
    return handle->IsExternal() ? handle.As<v8::External>()->Value(v8::kExternalPointerTypeTagDefault)
                                : nullptr;
  }

  static std::unordered_map<const void*, Entry>& entries() {
    static auto* all = new std::unordered_map<const void*, Entry>;
    return *all;
  }
};

}  // namespace sandboxd
