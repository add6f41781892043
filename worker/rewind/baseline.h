#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "worker/memory/address_space.h"

namespace sandboxd {

constexpr std::uintptr_t kPageBytes = 4096;

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  // The whole pages that these bytes lie on.
  static AddressRange around(std::uintptr_t address, std::uintptr_t bytes) {
    return {address / kPageBytes * kPageBytes, (address + bytes + kPageBytes - 1) / kPageBytes * kPageBytes};
  }

  bool is_empty() const { return begin >= end; }
  bool covers(AddressRange other) const { return begin <= other.begin && other.end <= end; }
  std::uintptr_t size() const { return end - begin; }
};

// A stretch of the address space that is put back in one way.
struct Region : AddressRange {
  enum class Kind : std::uint8_t {
    // Nothing was mapped: it is unmapped again.
    Unmapped,
    // Inaccessible and empty: it is mapped afresh.
    Reserved,
    // Each page is saved before it is first written or unmapped.
    Writable,
    // Code, constants and the stack. The mapping must not change.
    Fixed,
  };

  Kind kind = Kind::Unmapped;
  int protection = 0;
  int protection_key = 0;
  // It is no file's, and can be mapped afresh.
  bool is_anonymous = false;
  // How many writable pages lie beneath it.
  std::size_t first_page = 0;
};

// The mappings that a worker is forked with, and is rewound to. Its regions cover every address, in order.
class Baseline {
 public:
  static constexpr std::size_t kMostRegions = 2048;
  static constexpr std::size_t kMostWritablePages = std::size_t{1} << 20;

  // In the template, as the last thing before the fork.
  void record(const AddressSpace& space);

  // Empty if they could not be recorded.
  std::span<const Region> regions() const { return std::span(regions_).first(count_); }
  // Of those that `range` touches, if it is not empty.
  std::span<const Region> regions_in(AddressRange range) const;
  const Region& region_at(std::uintptr_t address) const { return regions_in({address, address + 1}).front(); }

  std::size_t writable_pages() const { return writable_pages_; }
  // As far down as the stack may grow.
  std::uintptr_t stack_floor() const { return stack_floor_; }

 private:
  void append(Region region);

  std::array<Region, kMostRegions> regions_;
  std::size_t count_ = 0;
  std::size_t writable_pages_ = 0;
  std::uintptr_t stack_floor_ = 0;
};

inline AddressRange overlap(AddressRange one, AddressRange other) {
  return {std::max(one.begin, other.begin), std::min(one.end, other.end)};
}

}  // namespace sandboxd
