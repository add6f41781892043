#include "worker/rewind/baseline.h"

#include <sys/mman.h>

#include <limits>

#include "policy/confinement/rlimits.h"

namespace sandboxd {
namespace {

Region::Kind classify(const Mapping& mapping) {
  if (mapping.name() == "[stack]") return Region::Kind::Fixed;
  if ((mapping.protection & PROT_WRITE) != 0) return Region::Kind::Writable;
  const bool is_like_new = mapping.name().empty() && mapping.anonymous_bytes == 0;
  return mapping.protection == PROT_NONE && is_like_new ? Region::Kind::Reserved : Region::Kind::Fixed;
}

}  // namespace

void Baseline::record(const AddressSpace& space) {
  count_ = writable_pages_ = stack_floor_ = 0;
  const bool is_whole = space.visit([this](const Mapping& mapping) {
    const bool is_stack = mapping.name() == "[stack]";
    if (is_stack) stack_floor_ = mapping.end - kStackBytes;
    append({{is_stack ? stack_floor_ : mapping.begin, mapping.end},
            classify(mapping),
            mapping.protection,
            mapping.protection_key,
            mapping.name().empty()});
  });
  constexpr auto kTop = std::numeric_limits<std::uintptr_t>::max();
  append({{kTop, kTop}, Region::Kind::Fixed});
  if (!is_whole || count_ == kMostRegions || writable_pages_ > kMostWritablePages || stack_floor_ == 0)
    count_ = 0;
}

void Baseline::append(Region region) {
  const AddressRange gap{count_ == 0 ? 0 : regions_[count_ - 1].end, region.begin};
  if (!gap.is_empty() && count_ < kMostRegions) regions_[count_++] = {gap};
  region.first_page = writable_pages_;
  if (region.kind == Region::Kind::Writable) writable_pages_ += region.size() / kPageBytes;
  if (count_ < kMostRegions) regions_[count_++] = region;
}

std::span<const Region> Baseline::regions_in(AddressRange range) const {
  if (range.is_empty()) return {};
  const auto all = regions();
  return {std::ranges::upper_bound(all, range.begin, {}, &Region::end),
          std::ranges::lower_bound(all, range.end, {}, &Region::begin)};
}

}  // namespace sandboxd
