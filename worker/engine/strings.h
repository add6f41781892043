#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <v8-primitive.h>

namespace sandboxd {

// Copies UTF-8 into the heap.
v8::Local<v8::String> to_js(v8::Isolate* isolate, std::string_view text);

// Takes UTF-8 over, without a copy where it is ASCII.
v8::Local<v8::String> adopt_text(v8::Isolate* isolate, std::unique_ptr<char[]> bytes, std::size_t size);

// For ASCII that outlives the isolate.
v8::Local<v8::String> refer_to_text(v8::Isolate* isolate, std::string_view ascii);

// At most `limit` bytes of UTF-8, in whole characters. A lone surrogate becomes U+FFFD.
std::string to_utf8(v8::Isolate* isolate, v8::Local<v8::String> text, std::size_t limit);

}  // namespace sandboxd
