// Conversions between strings and bytes.

#include <algorithm>
#include <array>
#include <cstdint>

#include <v8-array-buffer.h>
#include <v8-exception.h>

#include "base/strings.h"
#include "worker/bindings/tables.h"

namespace sandboxd {
namespace {

v8::MaybeLocal<v8::String> from_utf8(v8::Isolate* isolate, const char* bytes, int size) {
  return v8::String::NewFromUtf8(isolate, bytes, v8::NewStringType::kNormal, size);
}

v8::MaybeLocal<v8::String> from_latin1(v8::Isolate* isolate, const char* bytes, int size) {
  return v8::String::NewFromOneByte(isolate, reinterpret_cast<const std::uint8_t*>(bytes),
                                    v8::NewStringType::kNormal, size);
}

template <auto make_string>
void decode(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsArrayBufferView>(call)) return;
  v8::Isolate* isolate = call.GetIsolate();
  const std::span<char> bytes = bytes_of_view(call[0]);
  if (bytes.size() > static_cast<std::size_t>(v8::String::kMaxLength)) {
    isolate->ThrowException(
        v8::Exception::RangeError(v8::String::NewFromUtf8Literal(isolate, "Invalid string length")));
    return;
  }
  return_if_present(call, make_string(isolate, bytes.data(), static_cast<int>(bytes.size())));
}

void is_utf8(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsArrayBufferView>(call)) return;
  std::string_view rest(bytes_of_view(call[0]));
  while (const std::size_t length = utf8_character_length(rest)) rest.remove_prefix(length);
  call.GetReturnValue().Set(rest.empty());
}

void utf8_length(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsString>(call)) return;
  call.GetReturnValue().Set(static_cast<double>(call[0].As<v8::String>()->Utf8LengthV2(call.GetIsolate())));
}

void write_utf8(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsString, &v8::Value::IsArrayBufferView>(call)) return;
  const std::span<char> bytes = bytes_of_view(call[1]);
  const std::size_t written =
      bytes.empty() ? 0
                    : call[0].As<v8::String>()->WriteUtf8V2(call.GetIsolate(), bytes.data(), bytes.size(),
                                                            v8::String::WriteFlags::kReplaceInvalidUtf8);
  call.GetReturnValue().Set(static_cast<double>(written));
}

void write_latin1(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsString, &v8::Value::IsArrayBufferView>(call)) return;
  const auto text = call[0].As<v8::String>();
  const std::span<char> bytes = bytes_of_view(call[1]);
  const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(text->Length(), bytes.size()));
  if (count > 0)
    text->WriteOneByteV2(call.GetIsolate(), 0, count, reinterpret_cast<std::uint8_t*>(bytes.data()));
  call.GetReturnValue().Set(count);
}

constexpr auto kTextNatives = std::to_array<Native>({
    {"decodeLatin1", decode<from_latin1>},
    {"decodeUtf8", decode<from_utf8>},
    {"isUtf8", is_utf8},
    {"utf8Length", utf8_length},
    {"writeLatin1", write_latin1},
    {"writeUtf8", write_utf8},
});

}  // namespace

std::span<const Native> text_natives() {
  return kTextNatives;
}

}  // namespace sandboxd
