#include "worker/memory/huge_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/units.h"
#include "policy/confinement/syscall_table.h"

namespace sandboxd {
namespace {

constexpr std::uintptr_t kHugePage = 2 * kMiB;

std::uintptr_t round_down(std::uintptr_t value) {
  return value / kHugePage * kHugePage;
}
std::uintptr_t round_up(std::uintptr_t value) {
  return round_down(value + kHugePage - 1);
}
void* at(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);
}

void move_code_to_huge_pages(const AddressSpace& space, void* code, std::size_t size) {
  void* scratch =
      ::mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (scratch == MAP_FAILED) return;
  void* copy = at(round_up(reinterpret_cast<std::uintptr_t>(scratch)));
  if (::madvise(copy, size, MADV_HUGEPAGE) == 0) std::memcpy(copy, code, size);
  // On small pages the copy would be far worse than the file: every fork would copy its page tables.
  const bool is_huge = std::ranges::any_of(space.mappings(), [&](const Mapping& mapping) {
    return mapping.address() == copy && mapping.huge_bytes == size;
  });
  if (is_huge && ::mprotect(copy, size, PROT_READ | PROT_EXEC) == 0)
    ::mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, code);
  ::munmap(scratch, size + kHugePage);
}

// A huge page lies wholly within one mapping. These two pad a heap to a boundary, and give its new edge.
std::uintptr_t extend_downwards(std::uintptr_t begin) {
  const std::uintptr_t wanted = round_down(begin);
  const void* added = ::mmap(at(wanted), begin - wanted, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  return added == at(wanted) ? wanted : begin;
}

// By way of malloc, which may refuse a later request if the break moves behind its back.
std::uintptr_t extend_break(std::uintptr_t end) {
  constexpr std::size_t kPadding = 64 * kKiB;
  for (std::size_t padded = 0; ::sbrk(0) < at(round_up(end)) && padded < 4 * kHugePage; padded += kPadding) {
    [[maybe_unused]] void* const volatile never_freed = std::malloc(kPadding);
  }
  return reinterpret_cast<std::uintptr_t>(::sbrk(0));
}

}  // namespace

void put_engine_code_on_huge_pages(const AddressSpace& space) {
  for (const Mapping& mapping : space.mappings()) {
    const std::uintptr_t begin = round_up(mapping.begin);
    const std::uintptr_t end = round_down(mapping.end);
    const bool is_engine = mapping.name().starts_with("libnode.") || mapping.name().starts_with("libduckdb.");
    if (is_engine && (mapping.protection & PROT_EXEC) != 0 && begin < end)
      move_code_to_huge_pages(space, at(begin), end - begin);
  }
}

void ask_for_huge_pages(void* buffer, std::size_t bytes) {
  if (bytes < 2 * kHugePage) return;
  // From the start of its first page, or the advice would split a mapping that realloc may have to move.
  const auto offset = reinterpret_cast<std::uintptr_t>(buffer) % (4 * kKiB);
  ::madvise(static_cast<char*>(buffer) - offset, bytes + offset, MADV_HUGEPAGE);
}

void put_heap_on_huge_pages(const AddressSpace& space) {
  for (const Mapping& mapping : space.mappings()) {
    // Filling the holes of a sparse mapping would only waste memory.
    const bool is_dense = 2 * mapping.anonymous_bytes > std::max(mapping.size(), kHugePage);
    if (mapping.protection != (PROT_READ | PROT_WRITE) || !is_dense) continue;
    const std::uintptr_t begin = extend_downwards(mapping.begin);
    const std::uintptr_t end = mapping.name() == "[heap]" ? extend_break(mapping.end) : mapping.end;
    for (auto block = round_up(begin); block + kHugePage <= end; block += kHugePage)
      ::madvise(at(block), kHugePage, kCollapseAdvice);
  }
}

}  // namespace sandboxd
