#pragma once

#include <sys/resource.h>
#include <ucontext.h>

#include <csignal>
#include <cstdint>
#include <functional>
#include <optional>

#include "base/result.h"
#include "policy/confinement/seccomp.h"
#include "worker/rewind/journal.h"
#include "worker/rewind/protection_keys.h"

namespace sandboxd {

// Puts a worker back as it was forked, after each of its jobs: memory, mappings, stack and registers. It
// lives in a mapping of its own, which is the only memory that it does not put back.
class Rewinder {
 public:
  // What the worker knew of its last job.
  struct Handover {
    std::uint32_t job = 0;
    std::uint64_t bytes_read = 0;
  };

  // What a template keeps, so that its workers can be rewound. It costs the others nothing.
  class Seed {
   public:
    // Before confinement.
    Seed();
    // For a worker that is not rewound: it too handles SIGSEGV on the signal stack, and so can report that
    // its own stack is full.
    void lend_signal_stack() const;

    // Right before the fork.
    static void record(const AddressSpace& space);
    // Right after it, in the worker.
    Result<Rewinder*> grow() const;

   private:
    void* place_;
    SeccompFilter filter_;
  };

  // Calls `serve` now, and again after each rewind. It must not return.
  [[noreturn]] void repeat(const std::function<void(Handover)>& serve);
  // Returns only if the worker cannot be rewound, and says why.
  Obstacle rewind(Handover handover);

  // As SavedPages::limit_data.
  Result<> limit_data(std::int64_t bytes, std::int64_t ceiling);

  // The kernel keeps one peak for a process's whole life. Given its figures, this gives the peak that the
  // present job would have had alone; in a worker that is not rewound, that is the kernel's own.
  static std::int64_t peak_rss_kb(const rusage& now);

 private:
  explicit Rewinder(const Baseline& baseline) : baseline_(baseline), journal_(baseline) {}

  static void on_signal(int signal, siginfo_t* details, void* context);
  bool handle(const siginfo_t& details, ucontext_t& context);
  void wipe_stacks();

  // A handler cannot run on a protected stack, and V8 keeps stacks for WebAssembly on the heap. It comes
  // first, since the template has told the kernel so.
  std::array<char, 64 * kKiB> signal_stack_;
  const Baseline& baseline_;
  ProtectionKeys keys_;
  struct sigaction on_fault_before_{};
  struct sigaction on_trap_before_{};
  ucontext_t checkpoint_{};
  std::optional<Handover> handover_;
  std::int64_t first_rss_kb_ = 0;
  rusage before_job_{};
  Journal journal_;
};

}  // namespace sandboxd
