#pragma once

#include <array>

namespace sandboxd {

using SyscallArguments = std::array<long, 6>;

// Gives a negative errno on failure, and touches no memory of libc's.
[[gnu::always_inline]] inline long raw_syscall(long number, const SyscallArguments& arguments) {
  const auto [first, second, third, word4, word5, word6] = arguments;
  register long fourth asm("r10") = word4;
  register long fifth asm("r8") = word5;
  register long sixth asm("r9") = word6;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(first), "S"(second), "d"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

inline bool is_syscall_error(long result) {
  constexpr long kLargestErrno = 4095;
  return result < 0 && result >= -kLargestErrno;
}

}  // namespace sandboxd
