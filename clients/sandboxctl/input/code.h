#pragma once

#include <optional>
#include <string>

#include "clients/sandboxctl/input/file.h"

namespace sandboxd::cli {

struct Code {
  std::string name;
  // UTF-8, with every line and column where an editor shows it.
  std::string text;
  // Where the file's name or its shebang settles it.
  std::optional<std::string> language;
};

Result<Code> decode_code(InputFile file, const Notify& notify);

// "-" is stdin.
Result<Code> read_code(const std::string& path, const Notify& notify);

}  // namespace sandboxd::cli
