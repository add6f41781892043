// What JavaScript cannot see of a value, and util.inspect shows.

#include <array>

#include <v8-container.h>
#include <v8-object.h>
#include <v8-promise.h>
#include <v8-proxy.h>

#include "worker/bindings/tables.h"

namespace sandboxd {
namespace {

void return_pair(const NativeCall& call, v8::Local<v8::Value> first, v8::Local<v8::Value> second) {
  std::array pair{first, second};
  call.GetReturnValue().Set(v8::Array::New(call.GetIsolate(), pair.data(), pair.size()));
}

void promise_details(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsPromise>(call)) return;
  v8::Isolate* isolate = call.GetIsolate();
  const auto promise = call[0].As<v8::Promise>();
  v8::Local<v8::Value> result = v8::Undefined(isolate);
  if (promise->State() != v8::Promise::kPending) result = promise->Result();
  return_pair(call, v8::Integer::New(isolate, promise->State()), result);
}

void proxy_details(const NativeCall& call) {
  if (!call[0]->IsProxy()) return;
  const auto proxy = call[0].As<v8::Proxy>();
  return_pair(call, proxy->GetTarget(), proxy->GetHandler());
}

void preview_entries(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsObject>(call)) return;
  bool are_pairs = false;
  v8::Local<v8::Array> entries;
  if (!call[0].As<v8::Object>()->PreviewEntries(&are_pairs).ToLocal(&entries)) return;
  return_pair(call, entries, v8::Boolean::New(call.GetIsolate(), are_pairs));
}

void constructor_name(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsObject>(call)) return;
  call.GetReturnValue().Set(call[0].As<v8::Object>()->GetConstructorName());
}

void named_keys(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsObject>(call)) return;
  return_if_present(
      call, call[0].As<v8::Object>()->GetPropertyNames(
                call.GetIsolate()->GetCurrentContext(), v8::KeyCollectionMode::kOwnOnly,
                call[1]->IsTrue() ? v8::ONLY_ENUMERABLE : v8::ALL_PROPERTIES, v8::IndexFilter::kSkipIndices));
}

constexpr auto kReflectionNatives = std::to_array<Native>({
    {"constructorName", constructor_name},
    {"namedKeys", named_keys},
    {"previewEntries", preview_entries},
    {"promiseDetails", promise_details},
    {"proxyDetails", proxy_details},
});

template <bool (v8::Value::*test)() const>
void is(const NativeCall& call) {
  call.GetReturnValue().Set(((**call[0]).*test)());
}

constexpr auto kTypeTests = std::to_array<Native>({
    {"isArgumentsObject", is<&v8::Value::IsArgumentsObject>},
    {"isArrayBuffer", is<&v8::Value::IsArrayBuffer>},
    {"isAsyncFunction", is<&v8::Value::IsAsyncFunction>},
    {"isBigIntObject", is<&v8::Value::IsBigIntObject>},
    {"isBooleanObject", is<&v8::Value::IsBooleanObject>},
    {"isDataView", is<&v8::Value::IsDataView>},
    {"isDate", is<&v8::Value::IsDate>},
    {"isExternal", is<&v8::Value::IsExternal>},
    {"isGeneratorFunction", is<&v8::Value::IsGeneratorFunction>},
    {"isGeneratorObject", is<&v8::Value::IsGeneratorObject>},
    {"isMap", is<&v8::Value::IsMap>},
    {"isMapIterator", is<&v8::Value::IsMapIterator>},
    {"isModuleNamespaceObject", is<&v8::Value::IsModuleNamespaceObject>},
    {"isNativeError", is<&v8::Value::IsNativeError>},
    {"isNumberObject", is<&v8::Value::IsNumberObject>},
    {"isPromise", is<&v8::Value::IsPromise>},
    {"isProxy", is<&v8::Value::IsProxy>},
    {"isRegExp", is<&v8::Value::IsRegExp>},
    {"isSet", is<&v8::Value::IsSet>},
    {"isSetIterator", is<&v8::Value::IsSetIterator>},
    {"isSharedArrayBuffer", is<&v8::Value::IsSharedArrayBuffer>},
    {"isStringObject", is<&v8::Value::IsStringObject>},
    {"isSymbolObject", is<&v8::Value::IsSymbolObject>},
    {"isTypedArray", is<&v8::Value::IsTypedArray>},
    {"isUint8Array", is<&v8::Value::IsUint8Array>},
    {"isWeakMap", is<&v8::Value::IsWeakMap>},
    {"isWeakSet", is<&v8::Value::IsWeakSet>},
});

}  // namespace

std::span<const Native> reflection_natives() {
  return kReflectionNatives;
}

std::span<const Native> type_natives() {
  return kTypeTests;
}

}  // namespace sandboxd
