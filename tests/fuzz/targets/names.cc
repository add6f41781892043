// The small parsers: a workspace path is judged as std::filesystem would, a size or duration survives being
// written out, and what is made printable can neither end a line nor reach the terminal.

#include <algorithm>
#include <filesystem>

#include "base/host_port.h"
#include "base/strings.h"
#include "ipc/file_frames.h"
#include "supervisor/workspace/disk/paths.h"
#include "tests/fuzz/support/target.h"

namespace sandboxd::fuzz {

void test_input(std::string_view input) {
  const bool is_well_formed = !input.empty() && input.size() <= kLongestFilePath && !input.contains('\0');
  const auto normal = std::filesystem::path(input).lexically_normal();
  require(check_path(std::string(input)).has_value() ==
          (is_well_formed && normal.is_relative() && *normal.begin() != ".."));

  if (const auto size = parse_size(input)) require(*size >= 0 && parse_size(format_size(*size)) == size);
  if (const auto time = parse_duration_ms(input))
    require(*time >= 0 && parse_duration_ms(format_duration_ms(*time)) == time);
  if (const auto address = parse_host_port(input))
    require(!address->host.empty() && input.contains(address->host));

  const std::string shown = printable(input);
  for (std::string_view rest = shown; !rest.empty();) {
    const std::size_t length = utf8_character_length(rest);
    require(length > 1 || (length == 1 && rest[0] >= ' ' && rest[0] != '\x7F'));
    rest.remove_prefix(length);
  }
}

}  // namespace sandboxd::fuzz
