// JSON.stringify is right for plain data, and silently wrong for a Set, an Error or a buffer. Here it runs
// with JavaScript forbidden, so a getter, a proxy or a `toJSON` stops it before having any effect, and the
// guest's encoder can start afresh. A small value is searched for the wrong kinds. For a large one that would
// cost more than writing it, so their prototypes get a `toJSON` for the while, which no script can be there
// to see.

#include "worker/bindings/plain_json.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <v8.h>

#include "worker/bindings/natives.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

// Gives the prototype of plain objects, a function to stand as `toJSON`, and the prototypes that get it.
constexpr std::string_view kFindIntrinsics =
    "[Object.prototype, () => {}, ...[Set, Map, Error, Promise, ArrayBuffer, SharedArrayBuffer, DataView,"
    " Object.getPrototypeOf(Uint8Array)].map((kind) => kind.prototype)]";
constexpr std::uint32_t kObjectPrototype = 0;
constexpr std::uint32_t kTripwire = 1;
constexpr std::uint32_t kFirstGuarded = 2;

v8::Local<v8::Object> element(v8::Local<v8::Context> context, v8::Local<v8::Array> array,
                              std::uint32_t index) {
  return array->Get(context, index).ToLocalChecked().As<v8::Object>();
}

// Looks at the start of a value.
class Survey {
 public:
  Survey(v8::Isolate* isolate, v8::Local<v8::Value> object_prototype)
      : context_(isolate->GetCurrentContext()), object_prototype_(object_prototype) {}

  // Estimates the size of its JSON. Nothing if it is not plain.
  std::optional<double> visit(v8::Local<v8::Value> value) {
    --visits_left_;
    if (value->IsBigInt()) return std::nullopt;
    if (!value->IsObject()) return value->IsString() ? value.As<v8::String>()->Length() + 2 : 2;
    const auto object = value.As<v8::Object>();
    if (object->IsProxy() || object->IsArrayBufferView() || object->IsStringObject() ||
        std::ranges::contains(ancestors_, object)) {
      return std::nullopt;
    }
    if (!object->IsArray() && object->GetPrototypeV2() != object_prototype_) has_instances_ = true;
    ancestors_.push_back(object);
    const auto bytes = visit_members(object);
    ancestors_.pop_back();
    return bytes;
  }

  bool is_complete() const { return is_complete_; }
  bool has_instances() const { return has_instances_; }

 private:
  std::optional<double> visit_members(v8::Local<v8::Object> object) {
    constexpr std::uint32_t kSampleOfMany = 2;
    v8::Local<v8::Array> keys;
    if (!object->IsArray() && !object->GetOwnPropertyNames(context_).ToLocal(&keys)) return std::nullopt;
    const std::uint32_t count = (keys.IsEmpty() ? object.As<v8::Array>() : keys)->Length();
    const std::uint32_t sample =
        std::cmp_greater(count, visits_left_) ? std::min(count, kSampleOfMany) : count;
    double bytes = 0;
    std::uint32_t index = 0;
    for (; index < sample && visits_left_ > 0; ++index) {
      v8::Local<v8::Value> member;
      const auto found = keys.IsEmpty() ? object->Get(context_, index)
                                        : object->Get(context_, keys->Get(context_, index).ToLocalChecked());
      const auto member_bytes = found.ToLocal(&member) ? visit(member) : std::nullopt;
      if (!member_bytes) return std::nullopt;
      bytes += *member_bytes;
    }
    if (index < count) is_complete_ = false;
    // The members that were not visited are taken to be like those that were.
    return 2 + count * (index > 0 ? bytes / index : 2);
  }

  v8::Local<v8::Context> context_;
  v8::Local<v8::Value> object_prototype_;
  std::vector<v8::Local<v8::Object>> ancestors_;
  int visits_left_ = 200;
  bool is_complete_ = true;
  bool has_instances_ = false;
};

v8::MaybeLocal<v8::String> stringify_with_tripwires(v8::Isolate* isolate, v8::Local<v8::Value> value,
                                                    v8::Local<v8::Array> intrinsics) {
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  const v8::Local<v8::String> key = to_js(isolate, "toJSON");
  // It fails where the script has frozen a prototype, or has put a `toJSON` of its own there.
  const auto arm = [&](v8::Local<v8::Object> prototype) {
    return !prototype->HasOwnProperty(context, key).FromMaybe(true) &&
           prototype->CreateDataProperty(context, key, element(context, intrinsics, kTripwire))
               .FromMaybe(false);
  };
  std::uint32_t armed = kFirstGuarded;
  while (armed < intrinsics->Length() && arm(element(context, intrinsics, armed))) ++armed;
  v8::MaybeLocal<v8::String> json;
  if (armed == intrinsics->Length()) {
    const v8::TryCatch tripped(isolate);
    json = v8::JSON::Stringify(context, value);
  }
  while (armed > kFirstGuarded) element(context, intrinsics, --armed)->Delete(context, key).Check();
  return json;
}

void stringify_plain(const NativeCall& call) {
  v8::Isolate* isolate = call.GetIsolate();
  const v8::Local<v8::Value> value = call[0];
  if (!value->IsObject() || value->IsFunction() || !call[1]->IsNumber()) return;
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  const auto intrinsics = call.Data().As<v8::Array>();
  const v8::TryCatch attempt(isolate);
  const v8::Isolate::DisallowJavascriptExecutionScope no_script(
      isolate, v8::Isolate::DisallowJavascriptExecutionScope::THROW_ON_FAILURE);

  Survey survey(isolate, element(context, intrinsics, kObjectPrototype));
  const auto bytes = survey.visit(value);
  // The guest's encoder stops at the limit, where V8 would write on until memory ran out.
  if (!bytes || *bytes > 2 * call[1].As<v8::Number>()->Value()) return;
  if (survey.is_complete() && survey.has_instances()) return;
  v8::Local<v8::String> json;
  if ((survey.is_complete() ? v8::JSON::Stringify(context, value)
                            : stringify_with_tripwires(isolate, value, intrinsics))
          .ToLocal(&json) &&
      // A native function as `toJSON` is not stopped, and may leave nothing to write.
      !json->StringEquals(to_js(isolate, "undefined"))) {
    call.GetReturnValue().Set(json);
  }
}

struct Kind {
  bool (v8::Value::*matches)() const;
  std::string_view name;
};

// The first that matches counts.
constexpr auto kKinds = std::to_array<Kind>({
    {&v8::Value::IsProxy, "proxy"},
    {&v8::Value::IsNativeError, "error"},
    {&v8::Value::IsSet, "set"},
    {&v8::Value::IsMap, "map"},
    {&v8::Value::IsPromise, "promise"},
    {&v8::Value::IsArrayBuffer, "buffer"},
    {&v8::Value::IsSharedArrayBuffer, "buffer"},
    {&v8::Value::IsUint8Array, "bytes"},
    {&v8::Value::IsTypedArray, "numbers"},
    {&v8::Value::IsDataView, "view"},
    {&v8::Value::IsNumberObject, "boxed number"},
    {&v8::Value::IsStringObject, "boxed string"},
    {&v8::Value::IsBooleanObject, "boxed boolean"},
    {&v8::Value::IsBigIntObject, "boxed bigint"},
});

void kind_of(const NativeCall& call) {
  if (!call[0]->IsObject()) return call.GetReturnValue().SetNull();
  const auto kind =
      std::ranges::find_if(kKinds, [&](const Kind& each) { return ((*call[0])->*each.matches)(); });
  if (kind != kKinds.end()) call.GetReturnValue().Set(to_js(call.GetIsolate(), kind->name));
}

}  // namespace

void install_json_functions(v8::Isolate* isolate, v8::Local<v8::Object> host) {
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  const v8::Local<v8::Value> intrinsics = v8::Script::Compile(context, to_js(isolate, kFindIntrinsics))
                                              .ToLocalChecked()
                                              ->Run(context)
                                              .ToLocalChecked();
  install_natives(isolate, host,
                  std::to_array<Native>({{"stringifyPlain", stringify_plain}, {"kindOf", kind_of}}),
                  intrinsics);
}

}  // namespace sandboxd
