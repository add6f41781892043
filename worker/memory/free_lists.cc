#include "worker/memory/free_lists.h"

#include <malloc.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>

namespace sandboxd {

void use_up_free_lists() {
  // glibc keeps a list of its own for each size up to about this, in these steps.
  constexpr std::size_t kLargestListed = 1032;
  constexpr std::size_t kStep = 16;
  ::malloc_trim(0);
  const auto* const fresh = static_cast<char*>(::sbrk(0));
  const auto take_all = [fresh](std::size_t size) {
    const void* volatile taken = nullptr;
    do {
      taken = std::malloc(size);
    } while (taken != nullptr && taken < fresh);
  };
  for (std::size_t size = 64 * kLargestListed; size > kLargestListed; size /= 2) take_all(size);
  for (std::size_t size = kLargestListed; size > kStep; size -= kStep) take_all(size);
}

}  // namespace sandboxd
