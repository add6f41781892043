#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/os/descriptor.h"

namespace sandboxd {

struct Mapping {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  int protection = 0;
  // The last part of its file's path, a name such as "[heap]", or nothing.
  std::string name;
  std::size_t anonymous_bytes = 0;
  std::size_t huge_bytes = 0;

  void* address() const { return reinterpret_cast<void*>(begin); }
  std::size_t size() const { return end - begin; }
};

// This process's own mappings. Made before confinement, it goes on working afterwards.
class AddressSpace {
 public:
  AddressSpace();

  // In order of address. Empty if the host does not show them.
  std::vector<Mapping> mappings() const;

 private:
  Descriptor listing_;
};

}  // namespace sandboxd
