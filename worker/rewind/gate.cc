#include "worker/rewind/gate.h"

#include <sys/syscall.h>

#include <array>

asm(R"(
  .pushsection .text
  .globl call_through_gate, gate_return_address
  .hidden call_through_gate, gate_return_address
  .type call_through_gate, @function
call_through_gate:
  mov %rdi, %rax
  mov %rsi, %rdi
  mov %rdx, %rsi
  mov %rcx, %rdx
  mov %r8, %r10
  mov %r9, %r8
  mov 8(%rsp), %r9
  syscall
gate_return_address:
  ret
  .popsection
)");

extern "C" const char gate_return_address;

namespace sandboxd {

// The other allowed calls that write to memory, such as getrusage, are only ever given the stack.
SeccompFilter filter_for_watched_calls() {
  constexpr std::array kWatched{SYS_read,     SYS_getrandom,     SYS_mmap,    SYS_munmap, SYS_mremap,
                                SYS_mprotect, SYS_pkey_mprotect, SYS_madvise, SYS_brk};
  return SeccompFilter::trapping(kWatched, &gate_return_address, kWatchedCallTag);
}

}  // namespace sandboxd
