#include "worker/engine/strings.h"

#include <algorithm>
#include <cstring>

namespace sandboxd {
namespace {

// V8 deletes it once the string is garbage.
class AsciiResource : public v8::String::ExternalOneByteStringResource {
 public:
  explicit AsciiResource(std::string_view text, std::unique_ptr<char[]> owner = nullptr)
      : text_(text), owner_(std::move(owner)) {}

  const char* data() const override { return text_.data(); }
  std::size_t length() const override { return text_.size(); }

 private:
  std::string_view text_;
  std::unique_ptr<char[]> owner_;
};

bool is_ascii(std::string_view text) {
  std::uint64_t seen = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    seen |= word;
  }
  for (const char byte : text) seen |= static_cast<unsigned char>(byte);
  return (seen & 0x8080'8080'8080'8080) == 0;
}

}  // namespace

v8::Local<v8::String> to_js(v8::Isolate* isolate, std::string_view text) {
  return v8::String::NewFromUtf8(isolate, text.data(), v8::NewStringType::kNormal,
                                 static_cast<int>(text.size()))
      .ToLocalChecked();
}

v8::Local<v8::String> adopt_text(v8::Isolate* isolate, std::unique_ptr<char[]> bytes, std::size_t size) {
  const std::string_view text(bytes.get(), size);
  if (!is_ascii(text)) return to_js(isolate, text);
  return v8::String::NewExternalOneByte(isolate, new AsciiResource(text, std::move(bytes))).ToLocalChecked();
}

v8::Local<v8::String> refer_to_text(v8::Isolate* isolate, std::string_view ascii) {
  return v8::String::NewExternalOneByte(isolate, new AsciiResource(ascii)).ToLocalChecked();
}

std::string to_utf8(v8::Isolate* isolate, v8::Local<v8::String> text, std::size_t limit) {
  std::string utf8;
  utf8.resize_and_overwrite(
      std::min(text->Utf8LengthV2(isolate), limit), [&](char* buffer, std::size_t size) {
        return text->WriteUtf8V2(isolate, buffer, size, v8::String::WriteFlags::kReplaceInvalidUtf8);
      });
  return utf8;
}

}  // namespace sandboxd
