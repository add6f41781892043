#include "worker/rewind/journal.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstddef>
#include <utility>

#include "worker/rewind/gate.h"

// Where libc keeps the thread's rseq area, if it is new enough to have one.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): glibc's name.
extern "C" [[gnu::weak]] const std::ptrdiff_t __rseq_offset;

namespace sandboxd {
namespace {

long pass_on(long number, const SyscallArguments& words) {
  return call_through_gate(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

bool map_afresh(const Region& region, AddressRange pages) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
  return !is_syscall_error(
             call_through_gate(SYS_mmap, pages.begin, pages.size(), region.protection, kFlags, -1)) &&
         (region.protection_key == 0 || call_through_gate(SYS_pkey_mprotect, pages.begin, pages.size(),
                                                          region.protection, region.protection_key) == 0);
}

std::uintptr_t rseq_area() {
  return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer()) +
         (&__rseq_offset == nullptr ? 0 : __rseq_offset);
}

}  // namespace

void Journal::begin() {
  if (baseline_.regions().empty()) obstacle_ = Obstacle::Mapping;
  if (!is_active()) return;
  has_begun_ = true;
  program_break_ = call_through_gate(SYS_brk);
  // The kernel writes there whenever the thread is scheduled, and kills the process if it cannot.
  const std::uintptr_t rseq = rseq_area();
  if (!pages_.protect_all_but(baseline_.region_at(rseq), rseq)) give_up(Obstacle::Mapping);
}

void Journal::give_up(Obstacle obstacle) {
  if (!is_active()) return;
  obstacle_ = obstacle;
  if (has_begun_ && !pages_.unprotect_all()) call_through_gate(SYS_exit_group, 1);
}

bool Journal::allow_write(std::uintptr_t address) {
  if (!has_begun_ || !is_active()) return false;
  const Region& region = baseline_.region_at(address);
  if (region.kind != Region::Kind::Writable || pages_.has(region, address)) return false;
  if (!pages_.save_around(region, address)) give_up(Obstacle::Pages);
  return true;
}

long Journal::make_call(long number, const SyscallArguments& arguments) {
  // The baseline no longer says what is mapped.
  if (!has_begun_) give_up(Obstacle::Mapping);
  if (!is_active()) return pass_on(number, arguments);
  const auto range = AddressRange::around(arguments[0], arguments[1]);
  has_remapped_ |= number != SYS_read && number != SYS_getrandom;
  switch (number) {
    case SYS_read: before_write(AddressRange::around(arguments[1], arguments[2])); break;
    case SYS_getrandom: before_write(range); break;
    case SYS_munmap: before_remapping(range); break;
    case SYS_mmap:
      if ((arguments[3] & MAP_FIXED) != 0) before_remapping(range);
      return after_mapping(pass_on(number, arguments), arguments[1]);
    case SYS_mremap:
      (arguments[3] & ~MREMAP_MAYMOVE) == 0 ? before_remapping(range) : give_up(Obstacle::Mapping);
      return after_mapping(pass_on(number, arguments), arguments[2]);
    case SYS_mprotect:
    case SYS_pkey_mprotect: return change_protection(number, arguments);
    case SYS_madvise: return advise(range, arguments[2]);
    // malloc accepts that the heap shrinks by less than it asked.
    case SYS_brk:
      return call_through_gate(
          number, arguments[0] == 0 ? 0 : std::max<std::uintptr_t>(arguments[0], program_break_));
    default: give_up(Obstacle::Mapping);
  }
  return pass_on(number, arguments);
}

// The kernel's own write to a protected page would fail, and raise no fault.
void Journal::before_write(AddressRange range) {
  for (const Region& region : baseline_.regions_in(range)) {
    if (is_active() && region.kind == Region::Kind::Writable && !pages_.save(region, overlap(region, range)))
      give_up(Obstacle::Pages);
  }
}

void Journal::before_remapping(AddressRange range) {
  for (const Region& region : baseline_.regions_in(range)) {
    const AddressRange part = overlap(region, range);
    if (region.kind == Region::Kind::Writable || region.kind == Region::Kind::Fixed) {
      before_replacing(region, part);
      continue;
    }
    AddressRange& changed = changed_[&region - baseline_.regions().data()];
    changed = changed.is_empty()
                  ? part
                  : AddressRange{std::min(changed.begin, part.begin), std::max(changed.end, part.end)};
  }
}

void Journal::before_replacing(const Region& region, AddressRange pages) {
  if (std::ranges::any_of(replaced(), [&](AddressRange known) { return known.covers(pages); })) return;
  if (region.kind == Region::Kind::Fixed || !region.is_anonymous || replaced_count_ == replaced_.size())
    return give_up(Obstacle::Mapping);
  before_write(pages);
  replaced_[replaced_count_++] = pages;
}

// The kernel chose the place, where nothing was mapped.
long Journal::after_mapping(long result, std::uintptr_t bytes) {
  if (!is_syscall_error(result)) before_remapping(AddressRange::around(result, bytes));
  return result;
}

// V8 often asks for what a part of the range has already, as when WebAssembly's memory grows.
long Journal::change_protection(long number, const SyscallArguments& arguments) {
  const auto range = AddressRange::around(arguments[0], arguments[1]);
  long result = 0;
  const auto change = [&](AddressRange part) {
    if (result == 0 && !part.is_empty())
      result = call_through_gate(number, part.begin, part.size(), arguments[2], arguments[3]);
  };
  for (const Region& region : baseline_.regions_in(range)) {
    const AddressRange part = overlap(region, range);
    const bool keeps_key = number == SYS_mprotect || arguments[3] == region.protection_key;
    if (region.kind == Region::Kind::Writable && arguments[2] == region.protection && keeps_key) {
      for (const AddressRange& pages : replaced()) change(overlap(pages, part));
    } else {
      before_remapping(part);
      change(part);
    }
  }
  return result;
}

long Journal::advise(AddressRange range, long advice) {
  // Only a hint, and one that would outlast the job.
  if (advice == MADV_HUGEPAGE) return 0;
  for (const Region& region : baseline_.regions_in(range)) {
    const AddressRange part = overlap(region, range);
    region.kind == Region::Kind::Writable ? before_write(part) : before_remapping(part);
  }
  // MADV_FREE could take a page away later, when it has been restored.
  return call_through_gate(SYS_madvise, range.begin, range.size(),
                           advice == MADV_FREE ? MADV_DONTNEED : advice);
}

bool Journal::undo() {
  return (!std::exchange(has_remapped_, false) || undo_mappings()) && pages_.restore();
}

bool Journal::undo_mappings() {
  if (std::cmp_not_equal(call_through_gate(SYS_brk, program_break_), program_break_)) return false;
  for (AddressRange* next = changed_.data(); const Region& region : baseline_.regions()) {
    const AddressRange changed = std::exchange(*next++, {});
    if (changed.is_empty()) continue;
    const bool is_undone = region.kind == Region::Kind::Unmapped
                               ? call_through_gate(SYS_munmap, changed.begin, changed.size()) == 0
                               : map_afresh(region, changed);
    if (!is_undone) return false;
  }
  // Last, when there is room for them again under RLIMIT_DATA.
  const bool is_undone = std::ranges::all_of(
      replaced(), [this](AddressRange pages) { return map_afresh(baseline_.region_at(pages.begin), pages); });
  replaced_count_ = 0;
  return is_undone;
}

}  // namespace sandboxd
