#include "worker/engine/buffer_pressure.h"

#include <algorithm>

#include <v8-statistics.h>

#include "base/units.h"

namespace sandboxd {
namespace {

// What the next scavenge may promote, and the large objects that may come before it.
constexpr std::int64_t kLargestMargin = 32 * kMiB;
// So that a job that lives at its limit is not collected in full at every scavenge.
constexpr std::int64_t kLeastGrowth = 4 * kMiB;

struct Held {
  std::int64_t total;
  std::int64_t buffers;
};

Held measure(v8::Isolate* isolate) {
  v8::HeapStatistics heap;
  isolate->GetHeapStatistics(&heap);
  // The heap's own figure leaves out Wasm memory. Node installs no header for this call's successor.
  const std::int64_t buffers = isolate->AdjustAmountOfExternalAllocatedMemory(0);
  return {static_cast<std::int64_t>(heap.used_heap_size()) + buffers, buffers};
}

}  // namespace

void BufferPressure::limit(v8::Isolate* isolate, std::int64_t bytes) {
  const auto callback = [](v8::Isolate* caller, v8::GCType, v8::GCCallbackFlags, void* self) {
    static_cast<BufferPressure*>(self)->after_scavenge(caller);
  };
  if (limit_ == 0) isolate->AddGCEpilogueCallback(callback, this, v8::kGCTypeScavenge);
  const Held held = measure(isolate);
  limit_ = held.total + bytes;
  inherited_buffers_ = held.buffers;
  least_since_collection_ = held.total;
}

// V8 allows a collection from this callback.
void BufferPressure::after_scavenge(v8::Isolate* isolate) {
  const Held held = measure(isolate);
  least_since_collection_ = std::min(least_since_collection_, held.total);
  // Without buffers there is no margin, as V8 keeps one of its own.
  const std::int64_t margin = std::clamp<std::int64_t>(held.buffers - inherited_buffers_, 0, kLargestMargin);
  const std::int64_t growth = std::max(kLeastGrowth, (limit_ - least_since_collection_) / 3);
  if (held.total <= std::max(limit_ - margin, least_since_collection_ + growth)) return;
  isolate->MemoryPressureNotification(v8::MemoryPressureLevel::kCritical);
  least_since_collection_ = measure(isolate).total;
}

}  // namespace sandboxd
