#include "worker/sql/imports.h"

#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/units.h"

namespace sandboxd {
namespace {

struct LoadedLibrary {
  std::uintptr_t base = 0;
  std::span<const Elf64_Phdr> segments;

  const Elf64_Phdr* segment(Elf64_Word type) const {
    const auto found = std::ranges::find(segments, type, &Elf64_Phdr::p_type);
    return found == segments.end() ? nullptr : &*found;
  }
};

LoadedLibrary library_at(const void* address) {
  std::pair search{reinterpret_cast<std::uintptr_t>(address), LoadedLibrary()};
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* state) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(state);
        const std::span segments(library->dlpi_phdr, library->dlpi_phnum);
        for (const Elf64_Phdr& segment : segments) {
          if (segment.p_type == PT_LOAD && wanted - library->dlpi_addr - segment.p_vaddr < segment.p_memsz)
            found = {library->dlpi_addr, segments};
        }
        return 0;
      },
      &search);
  return search.second;
}

// For the pages that the dynamic linker made read-only once it had filled them.
Result<> protect_relocated(const LoadedLibrary& library, int protection) {
  const Elf64_Phdr* relocated = library.segment(PT_GNU_RELRO);
  if (relocated == nullptr) return {};
  constexpr std::uintptr_t kPage = 4 * kKiB;
  const std::uintptr_t begin = (library.base + relocated->p_vaddr) / kPage * kPage;
  const std::uintptr_t end = (library.base + relocated->p_vaddr + relocated->p_memsz) / kPage * kPage;
  if (::mprotect(reinterpret_cast<void*>(begin), end - begin, protection) == 0) return {};
  return system_failure("cannot replace a library's imports");
}

}  // namespace

Result<> replace_imports(const void* address, std::span<const Import> imports) {
  const LoadedLibrary library = library_at(address);
  const Elf64_Phdr* dynamic = library.segment(PT_DYNAMIC);
  if (dynamic == nullptr) return failure("cannot find a library's imports");
  // glibc has made the addresses among these absolute.
  std::map<Elf64_Sxword, Elf64_Xword> facts;
  for (const auto* fact = reinterpret_cast<const Elf64_Dyn*>(library.base + dynamic->p_vaddr);
       fact->d_tag != DT_NULL; ++fact)
    facts[fact->d_tag] = fact->d_un.d_val;
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(facts[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(facts[DT_STRTAB]);

  std::set<std::string_view> replaced;
  RETURN_IF_FAILED(protect_relocated(library, PROT_READ | PROT_WRITE));
  for (const auto& [table, size] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    for (const Elf64_Rela& relocation :
         std::span(reinterpret_cast<const Elf64_Rela*>(facts[table]), facts[size] / sizeof(Elf64_Rela))) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_GLOB_DAT && type != R_X86_64_JUMP_SLOT && type != R_X86_64_64) continue;
      const std::string_view name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      const auto import = std::ranges::find(imports, name, &Import::symbol);
      if (import == imports.end()) continue;
      *reinterpret_cast<void**>(library.base + relocation.r_offset) = import->replacement;
      replaced.insert(name);
    }
  }
  for (const Import& import : imports) {
    if (import.is_required && !replaced.contains(import.symbol))
      return failure("a library does not import {}", import.symbol);
  }
  return protect_relocated(library, PROT_READ);
}

}  // namespace sandboxd
