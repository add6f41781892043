#pragma once

#include <cstddef>
#include <cstdint>

#include <v8-isolate.h>

#include "worker/engine/buffer_allocator.h"

namespace sandboxd {

// An Intl object is a few words to V8 and up to 30 KB to ICU, so a loop over toLocaleDateString can fill a
// job's memory with garbage before V8 sees a reason to collect. This counts what ICU holds, and asks in time.
class IntlGarbage {
 public:
  // Must come before ICU's first use, and outlive its last.
  explicit IntlGarbage(const BufferAllocator& allocator);
  IntlGarbage(const IntlGarbage&) = delete;

  // What ICU holds by now is not the job's.
  void watch(v8::Isolate* isolate);

 private:
  static void* resize(const void* self, void* memory, std::size_t bytes);
  static void release(const void* self, void* memory);
  void count(std::int64_t change);
  // Only where V8 allows a collection, which is never inside ICU.
  void collect_if_due();

  const BufferAllocator& allocator_;
  v8::Isolate* isolate_ = nullptr;
  std::int64_t held_ = 0;
  std::int64_t held_at_check_ = 0;
  std::int64_t held_after_collection_ = 0;
  bool is_check_due_ = false;
};

}  // namespace sandboxd
