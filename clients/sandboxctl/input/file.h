#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/units.h"
#include "tables/encoding.h"

namespace sandboxd::cli {

// With the largest code, this still fits the largest request that an operator can allow.
constexpr std::int64_t kLargestDataJson = 400 * kMiB;

struct InputFile {
  // As messages write it.
  std::string name;
  std::string content;
};

// "-" is stdin.
Result<InputFile> read_input(const std::string& path, std::int64_t limit);

// In lower case, without its dot.
std::string extension_of(std::string_view path);

// The file as UTF-8: see tables/encoding.h.
Result<InputFile> decode_text(InputFile file, const EncodingChoice& choice, const Notify& notify);

}  // namespace sandboxd::cli
