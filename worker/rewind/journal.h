#pragma once

#include <array>
#include <cstdint>

#include "policy/reuse.h"
#include "worker/memory/raw_syscall.h"
#include "worker/rewind/baseline.h"
#include "worker/rewind/saved_pages.h"

namespace sandboxd {

// All that has been done to a worker's memory since the baseline, and how to undo it. When something is about
// to happen that it could not undo exactly, it gives up, and the job goes on as in any other worker.
//
// It is used from signal handlers, allocates nothing, and writes only to itself.
class Journal {
 public:
  explicit Journal(const Baseline& baseline) : baseline_(baseline), pages_(baseline) {}

  void begin();
  // Makes a syscall that was trapped, and gives its result.
  long make_call(long number, const SyscallArguments& arguments);
  // Says whether the fault was the journal's doing, and the write may be tried again.
  bool allow_write(std::uintptr_t address);
  // There must be no obstacle. After a failure the memory is neither old nor new.
  [[nodiscard]] bool undo();

  Obstacle obstacle() const { return obstacle_; }
  SavedPages& pages() { return pages_; }

 private:
  void give_up(Obstacle obstacle);
  bool is_active() const { return obstacle_ == Obstacle::None; }

  void before_write(AddressRange range);
  void before_remapping(AddressRange range);
  void before_replacing(const Region& region, AddressRange pages);
  long after_mapping(long result, std::uintptr_t bytes);
  long change_protection(long number, const SyscallArguments& arguments);
  long advise(AddressRange range, long advice);
  std::span<const AddressRange> replaced() const { return std::span(replaced_).first(replaced_count_); }
  bool undo_mappings();

  const Baseline& baseline_;
  Obstacle obstacle_ = Obstacle::None;
  bool has_begun_ = false;
  std::uintptr_t program_break_ = 0;
  bool has_remapped_ = false;
  // For each region that held nothing, a range that covers every change to its mapping.
  std::array<AddressRange, Baseline::kMostRegions> changed_;
  // The parts of writable regions whose mapping has changed, as when V8 frees a page of its heap. All their
  // pages are saved.
  std::array<AddressRange, 256> replaced_;
  std::size_t replaced_count_ = 0;
  SavedPages pages_;
};

}  // namespace sandboxd
