#include <cstddef>
#include <exception>

#include <v8-array-buffer.h>
#include <v8-isolate.h>

#include "worker/bindings/compression/codec.h"

namespace sandboxd {
namespace {

// The buffer allocator needs a block's size to free it, and the libraries do not pass that.
struct alignas(std::max_align_t) BlockHeader {
  std::size_t bytes;
};

}  // namespace

void* allocate_for_codec(void* /*unused*/, std::size_t bytes) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const std::size_t total = sizeof(BlockHeader) + bytes;
  void* block = isolate->GetArrayBufferAllocator()->AllocateUninitialized(total);
  if (block == nullptr) {
    // Dead buffers and abandoned codecs may hold the memory.
    isolate->LowMemoryNotification();
    block = isolate->GetArrayBufferAllocator()->AllocateUninitialized(total);
  }
  // Brotli's encoder would call exit(). This is reported as MEMORY: see job/fatal_errors.cc.
  if (block == nullptr) std::terminate();
  return new (block) BlockHeader{total} + 1;
}

void free_for_codec(void* /*unused*/, void* memory) {
  if (memory == nullptr) return;
  BlockHeader* header = static_cast<BlockHeader*>(memory) - 1;
  v8::Isolate::GetCurrent()->GetArrayBufferAllocator()->Free(header, header->bytes);
}

}  // namespace sandboxd
