#include "supervisor/records/metrics/usage.h"

#include <ctime>

#include "base/os/files.h"
#include "base/strings.h"

namespace sandboxd {
namespace {

// From a line such as "MemTotal:  16384 kB".
std::optional<std::int64_t> bytes_in(std::string_view file, std::string_view label) {
  for (const std::string_view line : split(file, "\n")) {
    if (!line.starts_with(label)) continue;
    const auto words = split(line, " \t");
    if (const auto kilobytes = words.size() == 3 ? parse_integer(words[1]) : std::nullopt)
      return *kilobytes * kKiB;
  }
  return std::nullopt;
}

}  // namespace

ResourceUsage ResourceUsage::measure() {
  const std::string host = read_file("/proc/meminfo").value_or("");
  return {.cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
          .resident_bytes = bytes_in(read_file("/proc/self/status").value_or(""), "VmRSS:"),
          .host_bytes = bytes_in(host, "MemTotal:"),
          .host_available_bytes = bytes_in(host, "MemAvailable:")};
}

}  // namespace sandboxd
