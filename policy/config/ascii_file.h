#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace sandboxd {

// A file of tokens or certificates, in whichever encoding it was saved. What is not ASCII stays unprintable.
Result<std::string> read_ascii_file(const std::string& path, std::int64_t limit);

// The same, for what has been read already.
std::string decode_ascii_file(std::string_view content);

}  // namespace sandboxd
