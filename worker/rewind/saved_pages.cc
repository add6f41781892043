#include "worker/rewind/saved_pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstring>

#include "worker/rewind/gate.h"

namespace sandboxd {
namespace {

// Comparing a page this often costs about as much as one more fault on it.
constexpr int kFirstPatience = 48;
// A page that came back is likely one that jobs write to and leave as they found it, such as a lock's.
constexpr int kSecondPatience = 2048;
// A fault costs several times as much as copying a page.
constexpr int kFaultsOfARun = 8;
constexpr std::uintptr_t kPagesAhead = 16;
constexpr std::size_t kSparedSlot = 0;

bool protect_pages(const Region& region, AddressRange pages, bool is_writable) {
  if (region.kind != Region::Kind::Writable || pages.is_empty()) return true;
  const int protection = is_writable ? region.protection : region.protection & ~PROT_WRITE;
  return call_through_gate(SYS_mprotect, pages.begin, pages.size(), protection) == 0;
}

}  // namespace

SavedPages::SavedPages(const Baseline& baseline) : baseline_(baseline) {
  ::getrlimit(RLIMIT_DATA, &data_limit_);
}

template <typename Action>
bool SavedPages::for_unsaved_runs(const Region& region, AddressRange pages, const Action& action) {
  for (std::uintptr_t begin = pages.begin; begin < pages.end;) {
    std::uintptr_t end = begin;
    while (end < pages.end && !has(region, end)) end += kPageBytes;
    if (end > begin && !action({begin, end})) return false;
    begin = end + kPageBytes;
  }
  return true;
}

bool SavedPages::protect_all_but(const Region& region, std::uintptr_t address) {
  protected_pages_ = baseline_.writable_pages();
  const auto spared = AddressRange::around(address, 1);
  if (region.kind != Region::Kind::Writable || !save(region, spared)) return false;
  return std::ranges::all_of(baseline_.regions(), [&](const Region& each) {
    return protect_pages(each, overlap(each, {0, spared.begin}), false) &&
           protect_pages(each, overlap(each, {spared.end, each.end}), false);
  });
}

bool SavedPages::unprotect_all() {
  protected_pages_ = 0;
  return apply_limit() && std::ranges::all_of(baseline_.regions(), [this](const Region& region) {
           return region.kind != Region::Kind::Writable ||
                  for_unsaved_runs(region, region,
                                   [&](AddressRange run) { return protect_pages(region, run, true); });
         });
}

bool SavedPages::save(const Region& region, AddressRange pages) {
  return for_unsaved_runs(region, pages, [&](AddressRange run) { return save_run(region, run); });
}

bool SavedPages::save_around(const Region& region, std::uintptr_t address) {
  const auto page = AddressRange::around(address, 1);
  faults_in_a_row_ = page.begin == last_saved_end_ ? faults_in_a_row_ + 1 : 0;
  const std::uintptr_t count = faults_in_a_row_ < kFaultsOfARun ? 1 : kPagesAhead;
  const AddressRange pages = overlap(region, {page.begin, page.begin + count * kPageBytes});
  last_saved_end_ = pages.end;
  return save(region, pages);
}

bool SavedPages::save_run(const Region& region, AddressRange pages) {
  if (count_ + pages.size() / kPageBytes > kCapacity) return false;
  for (std::uintptr_t address = pages.begin; address < pages.end; address += kPageBytes) {
    const int patience = was_forgotten_[index_of(region, address)] ? kSecondPatience : kFirstPatience;
    entries_[count_] = {reinterpret_cast<Page*>(address), &region, patience, 0};
    copies_[count_] = *entries_[count_].page;
    is_saved_[index_of(region, address)] = true;
    ++count_;
    --protected_pages_;
  }
  return apply_limit() && protect_pages(region, pages, true);
}

bool SavedPages::restore() {
  for (std::size_t slot = count_; slot-- > 0;) {
    Entry& entry = entries_[slot];
    if (std::memcmp(entry.page, &copies_[slot], kPageBytes) != 0) {
      std::memcpy(entry.page, &copies_[slot], kPageBytes);
      entry.jobs_unchanged = 0;
    } else if (slot != kSparedSlot && ++entry.jobs_unchanged > entry.patience && !forget(slot)) {
      return false;
    }
  }
  return true;
}

bool SavedPages::forget(std::size_t slot) {
  const Entry entry = entries_[slot];
  const auto address = reinterpret_cast<std::uintptr_t>(entry.page);
  if (slot != --count_) {
    entries_[slot] = entries_[count_];
    copies_[slot] = copies_[count_];
  }
  is_saved_[index_of(*entry.region, address)] = false;
  was_forgotten_[index_of(*entry.region, address)] = true;
  ++protected_pages_;
  return protect_pages(*entry.region, AddressRange::around(address, 1), false);
}

bool SavedPages::limit_data(std::int64_t bytes, std::int64_t ceiling) {
  data_limit_.rlim_max = std::min<rlim_t>(data_limit_.rlim_max, ceiling);
  data_limit_.rlim_cur = std::min<rlim_t>(data_limit_.rlim_max, bytes);
  return apply_limit();
}

// Through the gate, since libc would write errno.
bool SavedPages::apply_limit() {
  if (data_limit_.rlim_cur == RLIM_INFINITY) return true;
  const rlimit limit{data_limit_.rlim_cur - protected_pages_ * kPageBytes, data_limit_.rlim_max};
  return call_through_gate(SYS_prlimit64, 0, RLIMIT_DATA, reinterpret_cast<std::uintptr_t>(&limit)) == 0;
}

}  // namespace sandboxd
