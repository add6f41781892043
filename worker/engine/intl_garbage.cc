#include "worker/engine/intl_garbage.h"

#include <malloc.h>
#include <unicode/uclean.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/units.h"
#include "worker/engine/isolate_slots.h"

namespace sandboxd {
namespace {

constexpr std::int64_t kGrowthBetweenChecks = kMiB;
// A job at its limit still has the headroom for this much.
constexpr std::int64_t kLeastAllowance = 4 * kMiB;

using Feature = v8::Isolate::UseCounterFeature;

// V8 reports each of these as its builtin begins, and lets the callback call back in.
constexpr std::array kMakersOfGarbage{
    Feature::kCollator,
    Feature::kDateTimeFormat,
    Feature::kDisplayNames,
    Feature::kDurationFormat,
    Feature::kListFormat,
    Feature::kLocale,
    Feature::kNumberFormat,
    Feature::kPluralRules,
    Feature::kRelativeTimeFormat,
    Feature::kSegmenter,
    Feature::kDateToLocaleString,
    Feature::kDateToLocaleDateString,
    Feature::kDateToLocaleTimeString,
    Feature::kNumberToLocaleString,
    Feature::kStringLocaleCompare,
};

IntlGarbage& from_context(const void* self) {
  return *static_cast<IntlGarbage*>(const_cast<void*>(self));
}

std::int64_t size_of(void* memory) {
  return static_cast<std::int64_t>(::malloc_usable_size(memory));
}

}  // namespace

IntlGarbage::IntlGarbage(const BufferAllocator& allocator) : allocator_(allocator) {
  const auto allocate = [](const void* self, std::size_t bytes) { return resize(self, nullptr, bytes); };
  UErrorCode status = U_ZERO_ERROR;
  u_setMemoryFunctions(this, allocate, resize, release, &status);
}

void IntlGarbage::watch(v8::Isolate* isolate) {
  if (std::exchange(isolate_, isolate) == nullptr) {
    isolate->SetData(kIntlGarbageSlot, this);
    isolate->SetUseCounterCallback([](v8::Isolate* caller, Feature feature) {
      if (std::ranges::contains(kMakersOfGarbage, feature))
        from_context(caller->GetData(kIntlGarbageSlot)).collect_if_due();
    });
  }
  held_at_check_ = held_after_collection_ = held_;
}

void* IntlGarbage::resize(const void* self, void* memory, std::size_t bytes) {
  const std::int64_t before = size_of(memory);
  void* resized = std::realloc(memory, bytes);
  if (resized != nullptr) from_context(self).count(size_of(resized) - before);
  return resized;
}

void IntlGarbage::release(const void* self, void* memory) {
  from_context(self).count(-size_of(memory));
  std::free(memory);
}

void IntlGarbage::count(std::int64_t change) {
  held_ += change;
  held_at_check_ = std::min(held_at_check_, held_);
  held_after_collection_ = std::min(held_after_collection_, held_);
  if (isolate_ == nullptr || held_ < held_at_check_ + kGrowthBetweenChecks) return;
  held_at_check_ = held_;
  is_check_due_ = true;
  // For the calls that V8 does not report. Alone it would not do: a loop can go thousands of rounds
  // unchecked.
  isolate_->RequestInterrupt([](v8::Isolate*, void* self) { from_context(self).collect_if_due(); }, this);
}

void IntlGarbage::collect_if_due() {
  if (!std::exchange(is_check_due_, false)) return;
  // No more than a quarter, since malloc may not be able to give it back when the heap wants it.
  const std::int64_t allowance = std::max(kLeastAllowance, (allocator_.room() - held_after_collection_) / 4);
  if (held_ - held_after_collection_ < allowance) return;
  isolate_->MemoryPressureNotification(v8::MemoryPressureLevel::kCritical);
  held_after_collection_ = held_;
}

}  // namespace sandboxd
