// structuredClone: a value is serialised and at once read back.

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include <v8-array-buffer.h>
#include <v8-function.h>
#include <v8-persistent-handle.h>
#include <v8-value-serializer.h>
#include <v8-wasm.h>

#include "worker/bindings/tables.h"

namespace sandboxd {
namespace {

// Shared memory and compiled modules are not copied: they cross by number. So do the copies that the guest
// makes of its own classes' instances.
class Crossing : public v8::ValueSerializer::Delegate, public v8::ValueDeserializer::Delegate {
 public:
  Crossing(v8::Isolate* isolate, v8::Local<v8::Function> make_error, v8::Local<v8::Value> copy_instance)
      : isolate_(isolate),
        make_error_(make_error),
        copy_instance_(copy_instance),
        object_prototype_(v8::Object::New(isolate)->GetPrototypeV2()) {}

  bool HasCustomHostObject(v8::Isolate* /*isolate*/) override { return copy_instance_->IsFunction(); }

  v8::Maybe<bool> IsHostObject(v8::Isolate* isolate, v8::Local<v8::Object> object) override {
    const v8::HandleScope handles(isolate);
    if (object->GetPrototypeV2() == object_prototype_) return v8::Just(false);
    v8::Local<v8::Value> argument = object;
    v8::Local<v8::Value> copy;
    if (!copy_instance_.As<v8::Function>()
             ->Call(isolate->GetCurrentContext(), v8::Undefined(isolate), 1, &argument)
             .ToLocal(&copy))
      return v8::Nothing<bool>();
    if (copy->IsObject()) instances_.emplace_back(isolate, copy.As<v8::Object>());
    return v8::Just(copy->IsObject());
  }

  // They are read in the order in which they were written.
  v8::Maybe<bool> WriteHostObject(v8::Isolate* isolate, v8::Local<v8::Object> object) override {
    // V8 also calls this unasked, for objects of its own that it cannot write.
    if (instances_written_ == instances_.size())
      return v8::ValueSerializer::Delegate::WriteHostObject(isolate, object);
    ++instances_written_;
    return v8::Just(true);
  }

  v8::MaybeLocal<v8::Object> ReadHostObject(v8::Isolate* isolate) override {
    return instances_[instances_read_++].Get(isolate);
  }

  void ThrowDataCloneError(v8::Local<v8::String> message) override {
    v8::Local<v8::Value> argument = message;
    v8::Local<v8::Value> error;
    if (make_error_->Call(isolate_->GetCurrentContext(), v8::Undefined(isolate_), 1, &argument)
            .ToLocal(&error)) {
      isolate_->ThrowException(error);
    }
  }

  v8::Maybe<std::uint32_t> GetSharedArrayBufferId(v8::Isolate* /*isolate*/,
                                                  v8::Local<v8::SharedArrayBuffer> buffer) override {
    memories_.push_back(buffer->GetBackingStore());
    return v8::Just(static_cast<std::uint32_t>(memories_.size() - 1));
  }

  v8::MaybeLocal<v8::SharedArrayBuffer> GetSharedArrayBufferFromId(v8::Isolate* isolate,
                                                                   std::uint32_t id) override {
    return v8::SharedArrayBuffer::New(isolate, memories_[id]);
  }

  v8::Maybe<std::uint32_t> GetWasmModuleTransferId(v8::Isolate* /*isolate*/,
                                                   v8::Local<v8::WasmModuleObject> module) override {
    modules_.push_back(module->GetCompiledModule());
    return v8::Just(static_cast<std::uint32_t>(modules_.size() - 1));
  }

  v8::MaybeLocal<v8::WasmModuleObject> GetWasmModuleFromId(v8::Isolate* isolate, std::uint32_t id) override {
    return v8::WasmModuleObject::FromCompiledModule(isolate, modules_[id]);
  }

 private:
  v8::Isolate* isolate_;
  v8::Local<v8::Function> make_error_;
  v8::Local<v8::Value> copy_instance_;
  v8::Local<v8::Value> object_prototype_;
  std::vector<v8::Global<v8::Object>> instances_;
  std::size_t instances_written_ = 0;
  std::size_t instances_read_ = 0;
  std::vector<std::shared_ptr<v8::BackingStore>> memories_;
  std::vector<v8::CompiledWasmModule> modules_;
};

void clone_value(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsFunction>(call)) return;
  v8::Isolate* isolate = call.GetIsolate();
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  Crossing crossing(isolate, call[0].As<v8::Function>(), call[2]);

  v8::ValueSerializer writer(isolate, &crossing);
  writer.WriteHeader();
  if (writer.WriteValue(context, call[1]).IsNothing()) return;
  const auto [bytes, size] = writer.Release();
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> owner(bytes, std::free);

  v8::ValueDeserializer reader(isolate, bytes, size, &crossing);
  if (reader.ReadHeader(context).IsJust()) return_if_present(call, reader.ReadValue(context));
}

constexpr auto kCloneNatives = std::to_array<Native>({{"clone", clone_value}});

}  // namespace

std::span<const Native> clone_natives() {
  return kCloneNatives;
}

}  // namespace sandboxd
