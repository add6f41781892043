#include "worker/engine/buffer_allocator.h"

#include <cstdlib>

#include <v8-isolate.h>
#include <v8-statistics.h>

#include "base/units.h"
#include "worker/memory/allocation_watch.h"

namespace sandboxd {

std::size_t used_heap_bytes(v8::Isolate* isolate) {
  v8::HeapStatistics heap;
  isolate->GetHeapStatistics(&heap);
  return heap.used_heap_size();
}

void BufferAllocator::limit(v8::Isolate* isolate, std::size_t bytes) {
  isolate_ = isolate;
  limit_ = live_ + bytes;
}

std::int64_t BufferAllocator::room() const {
  return static_cast<std::int64_t>(limit_ - live_ - used_heap_bytes(isolate_));
}

void* BufferAllocator::Allocate(std::size_t bytes) {
  return counted(admits(bytes) ? std::calloc(bytes, 1) : nullptr, bytes);
}

void* BufferAllocator::AllocateUninitialized(std::size_t bytes) {
  return counted(admits(bytes) ? std::malloc(bytes) : nullptr, bytes);
}

void BufferAllocator::Free(void* memory, std::size_t bytes) {
  live_ -= bytes;
  std::free(memory);
}

bool BufferAllocator::admits(std::size_t bytes) {
  // Measuring the heap costs more than a small buffer does, and the headroom covers this much.
  constexpr std::size_t kUnmeasuredBytes = 256 * kKiB;
  since_heap_was_measured_ += bytes;
  if (isolate_ == nullptr || since_heap_was_measured_ < kUnmeasuredBytes) return true;
  // So that a job can hold a buffer of exactly its limit beside a few objects.
  constexpr std::size_t kGraceBytes = kMiB;
  if (live_ + bytes + used_heap_bytes(isolate_) > limit_ + kGraceBytes) return false;
  since_heap_was_measured_ = 0;
  return true;
}

void* BufferAllocator::counted(void* memory, std::size_t bytes) {
  note_allocation(bytes, memory != nullptr);
  if (memory != nullptr) live_ += bytes;
  return memory;
}

}  // namespace sandboxd
