#include "worker/memory/allocation_watch.h"

#include <atomic>

namespace sandboxd {
namespace {

std::atomic<std::size_t> refused_bytes = 0;

}  // namespace

void note_allocation(std::size_t bytes, bool granted) {
  if (!granted) {
    refused_bytes = bytes;
  } else if (bytes == refused_bytes.load(std::memory_order_relaxed) && bytes != 0) {
    // V8 collects garbage after a refusal, and asks for the same again.
    refused_bytes = 0;
  }
}

bool allocation_was_refused() {
  return refused_bytes != 0;
}

void forget_refused_allocation() {
  refused_bytes = 0;
}

}  // namespace sandboxd
