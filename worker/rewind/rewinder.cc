#include "worker/rewind/rewinder.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <new>

#include "worker/rewind/gate.h"

namespace sandboxd {
namespace {

// Signal handlers take no argument of ours.
Rewinder* active_rewinder = nullptr;
// The template writes it, and so it must not be on the heap: see put_heap_on_huge_pages.
constinit Baseline recorded_baseline;

void call_handler(const struct sigaction& action, int signal, siginfo_t* details, void* context) {
  if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(signal, details, context);
  ::signal(signal, SIG_DFL);
  ::kill(0, signal);
}

}  // namespace

// Read-only, so that it is part of no job's memory, and the baseline takes it for Fixed.
Rewinder::Seed::Seed()
    : place_(::mmap(nullptr, sizeof(Rewinder), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
      filter_(filter_for_watched_calls()) {
  const stack_t stack{.ss_sp = place_, .ss_size = sizeof(Rewinder::signal_stack_)};
  if (place_ != MAP_FAILED && ::sigaltstack(&stack, nullptr) != 0) place_ = MAP_FAILED;
}

void Rewinder::Seed::lend_signal_stack() const {
  struct sigaction action{};
  if (place_ == MAP_FAILED || ::sigaction(SIGSEGV, nullptr, &action) != 0 ||
      ::mprotect(place_, sizeof(Rewinder::signal_stack_), PROT_READ | PROT_WRITE) != 0)
    return;
  action.sa_flags |= SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, nullptr);
}

void Rewinder::Seed::record(const AddressSpace& space) {
  recorded_baseline.record(space);
}

Result<Rewinder*> Rewinder::Seed::grow() const {
  if (place_ == MAP_FAILED || call_through_gate(SYS_mprotect, reinterpret_cast<std::uintptr_t>(place_),
                                                sizeof(Rewinder), PROT_READ | PROT_WRITE) != 0)
    return failure("there is no memory for rewinding");
  active_rewinder = new (place_) Rewinder(recorded_baseline);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, &active_rewinder->on_fault_before_);
  ::sigaction(SIGSYS, &action, &active_rewinder->on_trap_before_);
  RETURN_IF_FAILED(filter_.load());
  return active_rewinder;
}

void Rewinder::on_signal(int signal, siginfo_t* details, void* context) {
  Rewinder& self = *active_rewinder;
  if (!self.handle(*details, *static_cast<ucontext_t*>(context)))
    call_handler(signal == SIGSEGV ? self.on_fault_before_ : self.on_trap_before_, signal, details, context);
}

// The kernel closes the keys again when the handler returns.
bool Rewinder::handle(const siginfo_t& details, ucontext_t& context) {
  keys_.open_all();
  if (details.si_signo == SIGSEGV) {
    return details.si_code == SEGV_ACCERR &&
           journal_.allow_write(reinterpret_cast<std::uintptr_t>(details.si_addr));
  }
  if (details.si_code <= 0 || details.si_errno != kWatchedCallTag) return false;
  auto& registers = context.uc_mcontext.gregs;
  registers[REG_RAX] =
      journal_.make_call(details.si_syscall, {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                              registers[REG_R10], registers[REG_R8], registers[REG_R9]});
  return true;
}

void Rewinder::repeat(const std::function<void(Handover)>& serve) {
  // It also keeps the signal mask and the floating-point modes.
  ::getcontext(&checkpoint_);
  keys_.open_all();
  if (!handover_) {
    journal_.begin();
  } else if (journal_.undo()) {
    wipe_stacks();
  } else {
    call_through_gate(SYS_exit_group, 1);
  }
  keys_.restore();
  ::getrusage(RUSAGE_SELF, &before_job_);
  if (!handover_) first_rss_kb_ = before_job_.ru_maxrss;
  serve(handover_.value_or(Handover()));
  __builtin_trap();
}

Obstacle Rewinder::rewind(Handover handover) {
  handover_ = handover;
  if (journal_.obstacle() == Obstacle::None) ::setcontext(&checkpoint_);
  return journal_.obstacle();
}

// What a small job uses is cleared, which spares the next one its faults, and the rest is given back.
[[gnu::noinline]] void Rewinder::wipe_stacks() {
  constexpr std::uintptr_t kClearedBytes = 48 * kKiB;
  constexpr std::uintptr_t kOwnFrameBytes = 512;
  const auto top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - kOwnFrameBytes;
  const std::uintptr_t bottom = AddressRange::around(top - kClearedBytes, 1).begin;
  ::explicit_bzero(reinterpret_cast<void*>(bottom), top - bottom);
  call_through_gate(SYS_madvise, baseline_.stack_floor(), bottom - baseline_.stack_floor(), MADV_DONTNEED);
  signal_stack_.fill(0);
}

Result<> Rewinder::limit_data(std::int64_t bytes, std::int64_t ceiling) {
  constexpr auto kOwnBytes = static_cast<std::int64_t>(sizeof(Rewinder));
  if (journal_.pages().limit_data(bytes + kOwnBytes, ceiling + kOwnBytes)) return {};
  return failure("cannot set RLIMIT_DATA");
}

std::int64_t Rewinder::peak_rss_kb(const rusage& now) {
  if (active_rewinder == nullptr) return now.ru_maxrss;
  const Rewinder& self = *active_rewinder;
  // All that earlier jobs had was unmapped, so each page that this one has cost it a fault.
  const std::int64_t faulted_kb =
      (now.ru_minflt - self.before_job_.ru_minflt) * (std::int64_t{kPageBytes} / kKiB);
  return std::max(self.first_rss_kb_ + now.ru_maxrss - self.before_job_.ru_maxrss,
                  std::min(self.first_rss_kb_ + faulted_kb, now.ru_maxrss));
}

}  // namespace sandboxd
