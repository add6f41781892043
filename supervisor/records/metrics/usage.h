#pragma once

#include <cstdint>
#include <optional>

namespace sandboxd {

// What the kernel says of the supervisor and its host. What it does not say is empty.
struct ResourceUsage {
  double cpu_seconds = 0;
  std::optional<std::int64_t> resident_bytes;
  std::optional<std::int64_t> host_bytes;
  std::optional<std::int64_t> host_available_bytes;

  static ResourceUsage measure();
};

}  // namespace sandboxd
