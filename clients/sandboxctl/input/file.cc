#include "clients/sandboxctl/input/file.h"

#include <unistd.h>

#include <cctype>

#include "base/os/files.h"
#include "base/strings.h"

namespace sandboxd::cli {

Result<InputFile> read_input(const std::string& path, std::int64_t limit) {
  const std::string name = path == "-" ? "<stdin>" : path;
  auto content = path == "-" ? read_all(STDIN_FILENO, name, limit) : read_file(path, limit);
  RETURN_IF_FAILED(content);
  return InputFile{name, std::move(*content)};
}

std::string extension_of(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  return dot != std::string_view::npos && path[dot] == '.' ? lower_case(path.substr(dot + 1)) : "";
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n"))) ++line;
  }
  return line;
}

std::string in_quotes(std::string_view piece) {
  constexpr std::size_t kMostBytes = 40;
  return text("\"{}{}\"", utf8_prefix(piece, kMostBytes), piece.size() > kMostBytes ? "..." : "");
}

}  // namespace sandboxd::cli
