#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/os/descriptor.h"

namespace sandboxd {

struct Mapping {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  int protection = 0;
  int protection_key = 0;
  std::size_t anonymous_bytes = 0;
  std::size_t huge_bytes = 0;
  std::array<char, 48> name_start{};

  // The last part of its file's path, a name such as "[heap]", or nothing.
  std::string_view name() const { return name_start.data(); }
  void* address() const { return reinterpret_cast<void*>(begin); }
  std::size_t size() const { return end - begin; }
};

// This process's own mappings. Made before confinement, it goes on working afterwards.
class AddressSpace {
 public:
  AddressSpace();

  // In order of address. Empty if the host does not show them.
  std::vector<Mapping> mappings() const;
  // The same without allocating, so that they do not change meanwhile. Says whether it saw them all.
  bool visit(const std::function<void(const Mapping&)>& visitor) const;

  int descriptor() const { return listing_.get(); }

 private:
  Descriptor listing_;
};

}  // namespace sandboxd
