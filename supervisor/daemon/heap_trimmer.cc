#include "supervisor/daemon/heap_trimmer.h"

#include <malloc.h>

#include <utility>

namespace sandboxd {
namespace {

constexpr auto kQuietTime = std::chrono::seconds(1);

}  // namespace

HeapTrimmer::HeapTrimmer(EventLoop& loop) : timer_(loop, [this] { trim_if_quiet(); }) {}

void HeapTrimmer::on_outcome() {
  has_been_busy_ = true;
  if (!timer_.is_set()) timer_.set(kQuietTime);
}

void HeapTrimmer::trim_if_quiet() {
  if (std::exchange(has_been_busy_, false)) return timer_.set(kQuietTime);
  ::malloc_trim(0);
}

}  // namespace sandboxd
