#include "worker/memory/address_space.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <charconv>

#include "base/os/files.h"
#include "base/strings.h"
#include "base/units.h"

namespace sandboxd {
namespace {

// seccomp allows no lseek.
std::string read_from_start(const Descriptor& file) {
  std::string content;
  for (std::array<char, 4 * kKiB> slice;;) {
    const ssize_t count = ::pread(file.get(), slice.data(), slice.size(), std::ssize(content));
    if (count <= 0) return content;
    content.append(slice.data(), static_cast<std::size_t>(count));
  }
}

// "BEGIN-END rwxp OFFSET DEVICE INODE PATH"
Mapping parse_heading(std::string_view line, const std::vector<std::string_view>& words) {
  Mapping mapping;
  const char* dash = std::from_chars(words[0].begin(), words[0].end(), mapping.begin, 16).ptr;
  std::from_chars(dash + 1, words[0].end(), mapping.end, 16);
  mapping.protection = (words[1].contains('r') ? PROT_READ : 0) | (words[1].contains('w') ? PROT_WRITE : 0) |
                       (words[1].contains('x') ? PROT_EXEC : 0);
  if (words.size() > 5) mapping.name = line.contains('/') ? line.substr(line.rfind('/') + 1) : words[5];
  return mapping;
}

}  // namespace

AddressSpace::AddressSpace() : listing_(open_file("/proc/self/smaps", O_RDONLY).value_or(Descriptor())) {}

std::vector<Mapping> AddressSpace::mappings() const {
  const std::string listing = read_from_start(listing_);
  std::vector<Mapping> mappings;
  for (const std::string_view line : split(listing, "\n")) {
    const auto words = split(line, " ");
    if (words.size() < 2) continue;
    if (!words[0].ends_with(':')) mappings.push_back(parse_heading(line, words));
    const auto bytes = static_cast<std::size_t>(parse_integer(words[1]).value_or(0) * kKiB);
    if (words[0] == "Anonymous:") mappings.back().anonymous_bytes = bytes;
    if (words[0] == "AnonHugePages:") mappings.back().huge_bytes = bytes;
  }
  return mappings;
}

}  // namespace sandboxd
