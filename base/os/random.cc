#include "base/os/random.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace sandboxd {

void fill_random(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    // From glibc 2.41, getrandom() keeps state in a kind of mapping that seccomp forbids.
    const ssize_t count = ::syscall(SYS_getrandom, bytes.data(), bytes.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    // Only a kernel without getrandom fails here, and nothing is safe to do on one.
    if (count < 0) std::abort();
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

std::string random_hex(std::size_t bytes) {
  std::string digits(2 * bytes, '\0');
  fill_random(std::as_writable_bytes(std::span(digits)));
  for (char& digit : digits) digit = "0123456789abcdef"[digit & 0xF];
  return digits;
}

}  // namespace sandboxd
