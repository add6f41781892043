// The dynamic linker binds V8's and ICU's calls to these in place of libc's.

#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>

#include "worker/memory/allocation_watch.h"
#include "worker/memory/futex_waits.h"
#include "worker/memory/huge_pages.h"
#include "worker/memory/raw_syscall.h"

namespace {

void* watched(void* memory, std::size_t bytes) {
  if (memory != nullptr) sandboxd::ask_for_huge_pages(memory, bytes);
  sandboxd::note_allocation(bytes, memory != nullptr);
  return memory;
}

long watched_syscall(long result, std::size_t bytes) {
  if (result != -1 || errno == ENOMEM) sandboxd::note_allocation(bytes, result != -1);
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): glibc's names.
extern "C" {

void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);

void* malloc(std::size_t bytes) noexcept {
  return watched(__libc_malloc(bytes), bytes);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  return watched(__libc_calloc(count, size), count * size);
}

void* realloc(void* memory, std::size_t bytes) noexcept {
  return bytes == 0 ? __libc_realloc(memory, 0) : watched(__libc_realloc(memory, bytes), bytes);
}

void* mmap64(void* address, std::size_t bytes, int protection, int flags, int file, off64_t offset) noexcept {
  // V8 asks for a random address for each page of its heap, and each then needs page tables of its own, which
  // every fork must copy. Side by side, where the kernel's own randomisation puts them, they share them. The
  // code range is larger than this, and has a reason for its address.
  constexpr std::size_t kLargestHeapPage = std::size_t{16} << 20;
  if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) == 0 && bytes < kLargestHeapPage) address = nullptr;
  return reinterpret_cast<void*>(
      watched_syscall(::syscall(SYS_mmap, address, bytes, protection, flags, file, offset), bytes));
}

void* mmap(void* address, std::size_t bytes, int protection, int flags, int file, off_t offset) noexcept {
  return mmap64(address, bytes, protection, flags, file, offset);
}

int mprotect(void* address, std::size_t bytes, int protection) noexcept {
  return static_cast<int>(watched_syscall(::syscall(SYS_mprotect, address, bytes, protection), bytes));
}

// V8's condition variables come here. A wait that was diverted ends as a spurious wake-up, after which the
// caller looks at the clock itself.
long syscall(long number, ...) noexcept {
  sandboxd::SyscallArguments arguments;
  std::va_list given;
  va_start(given, number);
  for (long& argument : arguments) argument = va_arg(given, long);
  va_end(given);
  if (number == SYS_futex &&
      sandboxd::sleep_for_futex(arguments[1], reinterpret_cast<const timespec*>(arguments[3])))
    return 0;
  const long result = sandboxd::raw_syscall(number, arguments);
  if (!sandboxd::is_syscall_error(result)) return result;
  errno = static_cast<int>(-result);
  return -1;
}

// A newer libc keeps the generator's state in the process, in a kind of mapping that seccomp refuses.
ssize_t getrandom(void* into, std::size_t bytes, unsigned flags) {
  return ::syscall(SYS_getrandom, into, bytes, flags);
}

// V8 asks that its pages be left out of a fork, which would leave a worker without a heap.
int madvise(void* address, std::size_t bytes, int advice) noexcept {
  return advice == MADV_DONTFORK ? 0 : static_cast<int>(::syscall(SYS_madvise, address, bytes, advice));
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
