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

Result<InputFile> decode_text(InputFile file, const EncodingChoice& choice, const Notify& notify) {
  std::string storage;
  const auto decoded = sandboxd::decode_text({file.name, file.content}, choice, notify, storage);
  RETURN_IF_FAILED(decoded);
  if (!storage.empty() || decoded->size() != file.content.size()) file.content = std::string(*decoded);
  return file;
}

}  // namespace sandboxd::cli
