#include "worker/rewind/protection_keys.h"

#include <cpuid.h>

namespace sandboxd {
namespace {

bool has_protection_keys() {
  constexpr unsigned kExtendedFeatures = 7;
  unsigned ignored = 0;
  unsigned features = 0;
  return __get_cpuid_count(kExtendedFeatures, 0, &ignored, &ignored, &features, &ignored) != 0 &&
         (features & bit_OSPKE) != 0;
}

}  // namespace

ProtectionKeys::ProtectionKeys() : is_supported_(has_protection_keys()) {
  if (is_supported_) asm volatile("rdpkru" : "=a"(original_) : "c"(0) : "rdx");
}

void ProtectionKeys::write(std::uint32_t rights) const {
  if (is_supported_) asm volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

}  // namespace sandboxd
