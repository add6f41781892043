#include "policy/config/ascii_file.h"

#include <fcntl.h>

#include "base/os/files.h"

namespace sandboxd {

// Windows PowerShell's `>` writes UTF-16.
std::string decode_ascii_file(std::string_view content) {
  if (content.starts_with("\xEF\xBB\xBF")) return std::string(content.substr(3));
  const bool is_little_endian = content.starts_with("\xFF\xFE");
  if (!is_little_endian && !content.starts_with("\xFE\xFF")) return std::string(content);
  const std::size_t low = is_little_endian ? 0 : 1;
  std::string narrow;
  for (std::size_t at = 2; at + 1 < content.size(); at += 2)
    narrow += content[at + 1 - low] == 0 ? content[at + low] : '\x7F';
  return narrow;
}

Result<std::string> read_ascii_file(const std::string& path, std::int64_t limit) {
  // A pipe that nobody writes to must not stall a reload.
  const auto file = open_file(path, O_RDONLY | O_NONBLOCK);
  RETURN_IF_FAILED(file);
  return read_all(file->get(), path, limit).transform(decode_ascii_file);
}

}  // namespace sandboxd
