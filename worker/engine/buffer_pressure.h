#pragma once

#include <cstdint>

#include <v8-callbacks.h>
#include <v8-isolate.h>

namespace sandboxd {

// V8 lets garbage fill the heap to its limit, whatever buffers and Wasm memory hold beside it, and the two
// together would pass RLIMIT_DATA. This asks for a full collection as they near the job's limit.
class BufferPressure {
 public:
  BufferPressure() = default;
  BufferPressure(const BufferPressure&) = delete;

  // From now on, they may grow by `bytes` between them.
  void limit(v8::Isolate* isolate, std::int64_t bytes);

 private:
  void after_scavenge(v8::Isolate* isolate);

  std::int64_t limit_ = 0;
  std::int64_t inherited_buffers_ = 0;
  std::int64_t least_since_collection_ = 0;
};

}  // namespace sandboxd
