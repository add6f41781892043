#pragma once

#include <sys/resource.h>

#include <array>
#include <bitset>
#include <cstdint>

#include "policy/reuse.h"
#include "worker/rewind/baseline.h"

namespace sandboxd {

// The baseline's writable pages. Each is write-protected until a copy of it has been saved, and then stays
// writable, so that later jobs take no fault on it. One that has not changed for many jobs is protected
// again.
//
// RLIMIT_DATA does not count a protected page, so this keeps that limit too.
class SavedPages {
 public:
  explicit SavedPages(const Baseline& baseline);

  // Each says whether it could.
  // First of all. The page at `address`, in `region`, is saved and is never protected, even for a moment.
  [[nodiscard]] bool protect_all_but(const Region& region, std::uintptr_t address);
  // Makes `pages`, which lie in `region`, writable.
  [[nodiscard]] bool save(const Region& region, AddressRange pages);
  // The same for the page that faulted, and for more if the writes seem to run on.
  [[nodiscard]] bool save_around(const Region& region, std::uintptr_t address);
  [[nodiscard]] bool restore();
  // The worker goes on as if it had never been watched.
  [[nodiscard]] bool unprotect_all();

  // Both are what an ordinary worker's RLIMIT_DATA would be. No later job can have more than `ceiling`.
  [[nodiscard]] bool limit_data(std::int64_t bytes, std::int64_t ceiling);

  bool has(const Region& region, std::uintptr_t address) const {
    return is_saved_[index_of(region, address)];
  }

 private:
  static constexpr std::size_t kCapacity = kLargestSavedBytes / kPageBytes;

  using Page = std::array<char, kPageBytes>;

  struct Entry {
    Page* page;
    const Region* region;
    // How many jobs may leave it unchanged, and how many in a row have.
    int patience;
    int jobs_unchanged;
  };

  static std::size_t index_of(const Region& region, std::uintptr_t address) {
    return region.first_page + (address - region.begin) / kPageBytes;
  }

  template <typename Action>
  bool for_unsaved_runs(const Region& region, AddressRange pages, const Action& action);
  bool save_run(const Region& region, AddressRange pages);
  bool forget(std::size_t slot);
  bool apply_limit();

  const Baseline& baseline_;
  rlimit data_limit_{};
  std::size_t protected_pages_ = 0;
  std::size_t count_ = 0;
  std::uintptr_t last_saved_end_ = 0;
  int faults_in_a_row_ = 0;
  std::bitset<Baseline::kMostWritablePages> is_saved_;
  std::bitset<Baseline::kMostWritablePages> was_forgotten_;
  // These two are left uninitialised, so that only what is used takes memory.
  std::array<Entry, kCapacity> entries_;
  alignas(kPageBytes) std::array<Page, kCapacity> copies_;
};

}  // namespace sandboxd
