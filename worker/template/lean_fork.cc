#include "worker/template/lean_fork.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include "policy/confinement/syscall_table.h"
#include "policy/os/files.h"
#include "policy/strings.h"

namespace sandboxd {
namespace {

constexpr std::uintptr_t kHugePage = 2 * kMiB;

// libnode needs these for Node's own modules, which never run here. The template alone uses libseccomp,
// and the last three are empty shells since glibc 2.34.
constexpr auto kUnusedLibraries = std::to_array<std::string_view>(
    {"libbrotli", "libcares.", "libcrypto.", "libnghttp2.", "libseccomp.", "libsqlite3.", "libssl.", "libuv.",
     "libzstd.", "libdl.", "libpthread.", "librt."});

struct Segment {
  std::uintptr_t begin;
  std::uintptr_t end;
  bool is_code;
};

struct Library {
  std::string_view name;
  std::vector<Segment> segments;
};

std::uintptr_t round_down(std::uintptr_t value, std::uintptr_t unit) {
  return value / unit * unit;
}
std::uintptr_t round_up(std::uintptr_t value, std::uintptr_t unit) {
  return round_down(value + unit - 1, unit);
}
void* at(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);
}

std::vector<Library> loaded_libraries() {
  std::vector<Library> libraries;
  const auto add = [](dl_phdr_info* found, std::size_t, void* list) {
    const auto page = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
    const std::string_view path = found->dlpi_name;
    Library& library =
        static_cast<std::vector<Library>*>(list)->emplace_back(path.substr(path.rfind('/') + 1));
    for (const auto& header : std::span(found->dlpi_phdr, found->dlpi_phnum)) {
      if (header.p_type != PT_LOAD) continue;
      const std::uintptr_t begin = found->dlpi_addr + header.p_vaddr;
      library.segments.push_back(
          {round_down(begin, page), round_up(begin + header.p_memsz, page), (header.p_flags & PF_X) != 0});
    }
    return 0;
  };
  ::dl_iterate_phdr(add, &libraries);
  return libraries;
}

void leave_behind(const Segment& segment) {
  // Not madvise(), which this program overrides to ignore just this advice.
  ::syscall(SYS_madvise, segment.begin, segment.end - segment.begin, MADV_DONTFORK);
}

std::int64_t huge_page_bytes() {
  const std::string totals = read_file("/proc/self/smaps_rollup").value_or("");
  const auto words = split(totals, " \n");
  const auto label = std::ranges::find(words, "AnonHugePages:");
  return words.end() - label > 1 ? parse_integer(label[1]).value_or(0) * kKiB : 0;
}

void move_to_huge_pages(std::uintptr_t begin, std::size_t size) {
  void* scratch =
      ::mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (scratch == MAP_FAILED) return;
  void* copy = at(round_up(reinterpret_cast<std::uintptr_t>(scratch), kHugePage));
  const std::int64_t huge_before = huge_page_bytes();
  if (::madvise(copy, size, MADV_HUGEPAGE) == 0) std::memcpy(copy, at(begin), size);
  // On small pages the copy would be far worse than the file: every fork would copy its page tables.
  if (std::cmp_greater_equal(huge_page_bytes() - huge_before, size) &&
      ::mprotect(copy, size, PROT_READ | PROT_EXEC) == 0) {
    ::mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, at(begin));
  }
  ::munmap(scratch, size + kHugePage);
}

}  // namespace

void leave_unused_mappings_behind() {
  if (std::getenv("LD_BIND_NOW") == nullptr) return;
  for (const auto& [name, segments] : loaded_libraries()) {
    if (std::ranges::any_of(kUnusedLibraries,
                            [&](std::string_view unused) { return name.starts_with(unused); })) {
      std::ranges::for_each(segments, leave_behind);
    } else if (name.starts_with("libabsl_") && segments.size() == 4 && segments[1].is_code) {
      // Laid out as symbols, code, constants and data.
      leave_behind(segments[0]);
    }
  }
}

void put_engine_code_on_huge_pages() {
  for (const auto& [name, segments] : loaded_libraries()) {
    if (!name.starts_with("libnode.")) continue;
    for (const Segment& segment : segments) {
      const std::uintptr_t begin = round_up(segment.begin, kHugePage);
      const std::uintptr_t end = round_down(segment.end, kHugePage);
      if (segment.is_code && begin < end) move_to_huge_pages(begin, end - begin);
    }
  }
}

void put_heap_on_huge_pages(Descriptor mappings) {
  const std::string listing = read_all(mappings.get(), "smaps", 16 * kMiB).value_or("");
  Segment segment{};
  for (const std::string_view line : split(listing, "\n")) {
    const auto words = split(line, " -");
    if (words.size() < 3) continue;
    if (!words[0].ends_with(':')) {
      segment = {};
      if (!line.contains(" rw-p ")) continue;
      std::from_chars(words[0].begin(), words[0].end(), segment.begin, 16);
      std::from_chars(words[1].begin(), words[1].end(), segment.end, 16);
    } else if (words[0] == "Anonymous:") {
      // Filling the holes of a sparse mapping would only waste memory.
      const bool is_dense =
          std::cmp_greater(2 * parse_integer(words[1]).value_or(0) * kKiB, segment.end - segment.begin);
      for (auto block = round_up(segment.begin, kHugePage); is_dense && block + kHugePage <= segment.end;
           block += kHugePage) {
        ::madvise(at(block), kHugePage, kCollapseAdvice);
      }
    }
  }
}

}  // namespace sandboxd
