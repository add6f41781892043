#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include <v8-array-buffer.h>

namespace sandboxd {

// Gives ArrayBuffers their memory, and refuses once they and the heap together pass the job's limit. V8
// collects garbage and asks again before it throws, so dead buffers never count.
class BufferAllocator : public v8::ArrayBuffer::Allocator {
 public:
  // From now on, the heap of `isolate` and new buffers may hold `bytes` between them.
  void limit(v8::Isolate* isolate, std::size_t bytes);

  // What is left of that. It is negative once the heap has passed it.
  std::int64_t room() const;

  void* Allocate(std::size_t bytes) override;
  void* AllocateUninitialized(std::size_t bytes) override;
  void Free(void* memory, std::size_t bytes) override;

 private:
  bool admits(std::size_t bytes);
  void* counted(void* memory, std::size_t bytes);

  v8::Isolate* isolate_ = nullptr;
  std::size_t limit_ = std::numeric_limits<std::size_t>::max();
  std::size_t live_ = 0;
  std::size_t since_heap_was_measured_ = 0;
};

std::size_t used_heap_bytes(v8::Isolate* isolate);

}  // namespace sandboxd
