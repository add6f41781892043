#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "clients/sandboxctl/input/file.h"

namespace sandboxd::cli {

struct EncodingChoice {
  // As iconv knows it. A byte-order mark overrules it.
  std::optional<std::string> name;
  // What the user can do when the text is read wrong, or not at all.
  std::string_view remedy;
};

// The file as UTF-8, without a byte-order mark. Unless told otherwise it takes UTF-8, UTF-16 and UTF-32,
// and with a note Windows-1252. No byte is dropped or replaced: one that does not fit is an error.
Result<InputFile> decode_text(InputFile file, const EncodingChoice& choice, const Notify& notify);

}  // namespace sandboxd::cli
