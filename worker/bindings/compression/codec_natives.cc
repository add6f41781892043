// The codecs as guest/globals/compression.d.ts describes them.

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cstring>

#include <v8-container.h>

#include "base/units.h"
#include "worker/bindings/compression/codec.h"
#include "worker/bindings/handles.h"
#include "worker/bindings/tables.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

using Codecs = Handles<std::unique_ptr<Codec>>;

std::span<std::uint8_t> octets_of(v8::Local<v8::Value> view) {
  const std::span<char> bytes = bytes_of_view(view);
  return {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()};
}

int int_of(v8::Local<v8::Value> value) {
  return value.As<v8::Int32>()->Value();
}

std::vector<std::pair<int, int>> pairs_in(std::span<const char> bytes) {
  std::vector<std::pair<int, int>> pairs;
  for (std::array<int, 2> pair{}; bytes.size() >= sizeof pair; bytes = bytes.subspan(sizeof pair)) {
    std::memcpy(pair.data(), bytes.data(), sizeof pair);
    pairs.emplace_back(pair[0], pair[1]);
  }
  return pairs;
}

void open_codec(const NativeCall& call) {
  using v8::Value;
  if (!has_arguments<&Value::IsString, &Value::IsBoolean, &Value::IsInt32Array>(call)) return;
  v8::Isolate* isolate = call.GetIsolate();
  CodecSettings settings{call[1]->IsTrue(), pairs_in(bytes_of_view(call[2]))};
  if (call[3]->IsArrayBufferView()) {
    const std::span<std::uint8_t> dictionary = octets_of(call[3]);
    settings.dictionary.assign(dictionary.begin(), dictionary.end());
  }
  if (call[4]->IsNumber())
    settings.pledged_size = call[4]->IntegerValue(isolate->GetCurrentContext()).FromJust();

  const std::string library = to_utf8(isolate, call[0].As<v8::String>(), kKiB);
  std::unique_ptr<Codec> codec = library == "brotli" ? open_brotli(std::move(settings))
                                 : library == "zstd" ? open_zstd(settings)
                                                     : open_zlib(std::move(settings));
  if (codec) Codecs::give(call, std::move(codec));
}

void step_codec(const NativeCall& call) {
  using v8::Value;
  if (!has_arguments<&Value::IsExternal, &Value::IsInt32, &Value::IsUint8Array, &Value::IsUint8Array>(call))
    return;
  Codec* codec = Codecs::find(call);
  if (codec == nullptr) return;
  v8::Isolate* isolate = call.GetIsolate();
  const CodecStep done = codec->step(int_of(call[1]), octets_of(call[2]), octets_of(call[3]));
  auto parts = std::to_array<v8::Local<Value>>({
      v8::Number::New(isolate, static_cast<double>(done.read)),
      v8::Number::New(isolate, static_cast<double>(done.written)),
      v8::Boolean::New(isolate, done.has_ended),
      v8::Integer::New(isolate, done.error),
      to_js(isolate, done.message),
  });
  call.GetReturnValue().Set(v8::Array::New(isolate, parts.data(), parts.size()));
}

void set_codec_level(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsExternal, &v8::Value::IsInt32, &v8::Value::IsInt32>(call)) return;
  if (Codec* codec = Codecs::find(call)) codec->set_level(int_of(call[1]), int_of(call[2]));
}

void update_crc32(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsArrayBufferView, &v8::Value::IsUint32>(call)) return;
  const std::span<std::uint8_t> bytes = octets_of(call[0]);
  const std::uint32_t before = call[1].As<v8::Uint32>()->Value();
  // zlib takes a null pointer as a request for the initial value.
  call.GetReturnValue().Set(
      bytes.empty() ? before : static_cast<std::uint32_t>(::crc32_z(before, bytes.data(), bytes.size())));
}

constexpr auto kCompressionNatives = std::to_array<Native>({
    {"closeCodec", Codecs::close},
    {"crc32", update_crc32},
    {"openCodec", open_codec},
    {"setCodecLevel", set_codec_level},
    {"stepCodec", step_codec},
});

}  // namespace

std::span<const Native> compression_natives() {
  return kCompressionNatives;
}

}  // namespace sandboxd
