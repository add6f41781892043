#include "worker/engine/native_memory.h"

#include <algorithm>
#include <cstring>
#include <exception>

#include <v8-array-buffer.h>
#include <v8-isolate.h>

namespace sandboxd {
namespace {

// The buffer allocator needs a block's size to free it, and the libraries do not pass that.
struct alignas(std::max_align_t) BlockHeader {
  std::size_t bytes;
};

BlockHeader* header_of(void* memory) {
  return static_cast<BlockHeader*>(memory) - 1;
}

// Brotli's encoder would call exit(). This is reported as MEMORY: see job/fatal_errors.cc.
void* or_end_job(void* memory) {
  if (memory == nullptr) std::terminate();
  return memory;
}

}  // namespace

void* allocate_native(std::size_t bytes) {
  return or_end_job(try_allocate_native(bytes));
}

void* reallocate_native(void* memory, std::size_t bytes) {
  return or_end_job(try_reallocate_native(memory, bytes));
}

void* try_allocate_native(std::size_t bytes) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  // Past any limit, and small enough that no sum overflows.
  constexpr std::size_t kAbsurd = std::size_t{1} << 60;
  const std::size_t total = sizeof(BlockHeader) + std::min(bytes, kAbsurd);
  void* block = isolate->GetArrayBufferAllocator()->AllocateUninitialized(total);
  if (block == nullptr) {
    // Dead buffers and abandoned native objects may hold the memory.
    isolate->LowMemoryNotification();
    block = isolate->GetArrayBufferAllocator()->AllocateUninitialized(total);
  }
  return block == nullptr ? nullptr : new (block) BlockHeader{total} + 1;
}

void* try_reallocate_native(void* memory, std::size_t bytes) {
  void* moved = try_allocate_native(bytes);
  if (memory == nullptr || moved == nullptr) return moved;
  std::memcpy(moved, memory, std::min(bytes, header_of(memory)->bytes - sizeof(BlockHeader)));
  free_native(memory);
  return moved;
}

void free_native(void* memory) {
  if (memory == nullptr) return;
  v8::Isolate::GetCurrent()->GetArrayBufferAllocator()->Free(header_of(memory), header_of(memory)->bytes);
}

}  // namespace sandboxd
