#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tables/source.h"

namespace sandboxd {

struct EncodingChoice {
  // As ICU knows it. A byte-order mark overrules it.
  std::optional<std::string> name;
  // What the user can do when the text is read wrong, or not at all.
  std::string_view remedy;
};

// The content as UTF-8, without a byte-order mark: a view of the source itself, or else of `storage`. Unless
// told otherwise it takes the Unicode encoding that ICU detects, or with a note Windows-1252. No byte is
// dropped or replaced: one that does not fit is an error.
Result<std::string_view> decode_text(const TextSource& source, const EncodingChoice& choice,
                                     const Notify& notify, std::string& storage);

}  // namespace sandboxd
