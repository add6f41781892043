#include "worker/memory/address_space.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/os/files.h"
#include "base/strings.h"
#include "base/units.h"

namespace sandboxd {
namespace {

std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  line.remove_prefix(std::min(line.find_first_not_of(' ', word.size()), line.size()));
  return word;
}

// "BEGIN-END rwxp OFFSET DEVICE INODE PATH"
Mapping parse_heading(std::string_view range, std::string_view rest) {
  Mapping mapping;
  const char* dash = std::from_chars(range.begin(), range.end(), mapping.begin, 16).ptr;
  std::from_chars(dash + 1, range.end(), mapping.end, 16);
  const std::string_view rights = take_word(rest);
  mapping.protection = (rights.contains('r') ? PROT_READ : 0) | (rights.contains('w') ? PROT_WRITE : 0) |
                       (rights.contains('x') ? PROT_EXEC : 0);
  for (int skipped = 0; skipped < 3; ++skipped) take_word(rest);
  rest.substr(rest.rfind('/') + 1).copy(mapping.name_start.data(), mapping.name_start.size() - 1);
  return mapping;
}

void add_field(Mapping& mapping, std::string_view name, std::string_view rest) {
  const auto number = [&] { return parse_integer(take_word(rest)).value_or(0); };
  if (name == "Anonymous:") mapping.anonymous_bytes = number() * kKiB;
  if (name == "AnonHugePages:") mapping.huge_bytes = number() * kKiB;
  if (name == "ProtectionKey:") mapping.protection_key = static_cast<int>(number());
}

}  // namespace

AddressSpace::AddressSpace() : listing_(open_file("/proc/self/smaps", O_RDONLY).value_or(Descriptor())) {}

std::vector<Mapping> AddressSpace::mappings() const {
  std::vector<Mapping> mappings;
  visit([&](const Mapping& mapping) { mappings.push_back(mapping); });
  return mappings;
}

bool AddressSpace::visit(const std::function<void(const Mapping&)>& visitor) const {
  std::array<char, 16 * kKiB> buffer;
  std::optional<Mapping> mapping;
  std::size_t kept = 0;
  // seccomp allows no lseek.
  for (off_t offset = 0;;) {
    const ssize_t count = ::pread(listing_.get(), buffer.data() + kept, buffer.size() - kept, offset);
    if (count <= 0) {
      if (mapping) visitor(*mapping);
      return count == 0 && kept == 0 && mapping;
    }
    offset += count;
    std::string_view unread(buffer.data(), kept + count);
    for (auto end = unread.find('\n'); end != std::string_view::npos; end = unread.find('\n')) {
      std::string_view line = unread.substr(0, end);
      unread.remove_prefix(end + 1);
      if (const std::string_view first = take_word(line); !first.ends_with(':')) {
        if (mapping) visitor(*mapping);
        mapping = parse_heading(first, line);
      } else if (mapping) {
        add_field(*mapping, first, line);
      }
    }
    kept = std::ranges::copy(unread, buffer.begin()).out - buffer.begin();
  }
}

}  // namespace sandboxd
