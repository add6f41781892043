#include "worker/memory/lazy_mappings.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <span>

#include "base/units.h"

namespace sandboxd {
namespace {

// To bring back a larger one would be felt by the job that needs it.
constexpr std::size_t kLargestLazyMapping = 128 * kKiB;

using Page = std::array<char, 4 * kKiB>;

struct LazyMapping {
  std::span<Page> place;
  int protection = PROT_NONE;
  std::vector<Page> content;
  std::atomic<bool> is_unmapped = false;
};

// Signal handlers take no argument of ours.
std::span<LazyMapping> lazy_mappings;

bool can_be_lazy(const Mapping& mapping) {
  // The handler itself runs on libc, and on the dynamic linker, whose name starts otherwise.
  const bool is_library = mapping.name().starts_with("lib") && mapping.name().contains(".so") &&
                          !mapping.name().starts_with("libc.");
  // V8 gives each of its dozen "holes" a read-only mapping and an inaccessible one, which stays so.
  const bool is_hole = mapping.name().empty() && (mapping.protection & ~PROT_READ) == 0;
  return (is_library || is_hole) && mapping.size() <= kLargestLazyMapping;
}

bool map_afresh(std::span<Page> place, int protection) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
  return ::mmap(place.data(), place.size_bytes(), protection, kFlags, -1, 0) != MAP_FAILED;
}

}  // namespace

void make_small_mappings_lazy(const AddressSpace& space) {
  std::vector<Mapping> chosen = space.mappings();
  std::erase_if(chosen, std::not_fn(can_be_lazy));
  lazy_mappings = {new LazyMapping[chosen.size()], chosen.size()};
  for (LazyMapping* item = lazy_mappings.data(); const Mapping& mapping : chosen) {
    item->place = {static_cast<Page*>(mapping.address()), mapping.size() / sizeof(Page)};
    item->protection = mapping.protection;
    const bool is_readable = (mapping.protection & PROT_READ) != 0;
    if (is_readable) item->content.assign(item->place.begin(), item->place.end());
    item->is_unmapped = map_afresh(item->place, PROT_NONE) && is_readable;
    ++item;
  }
}

bool restore_lazy_mapping(const void* address) {
  const auto item = std::ranges::find_if(lazy_mappings, [&](const LazyMapping& each) {
    return each.is_unmapped && address >= each.place.data() && address < std::to_address(each.place.end());
  });
  if (item == lazy_mappings.end() || !map_afresh(item->place, PROT_READ | PROT_WRITE)) return false;
  for (std::size_t index = 0; index < item->place.size(); ++index) {
    // A page that is never written costs a fork nothing.
    if (item->content[index] != Page{}) item->place[index] = item->content[index];
  }
  item->is_unmapped = false;
  return ::mprotect(item->place.data(), item->place.size_bytes(), item->protection) == 0;
}

}  // namespace sandboxd
