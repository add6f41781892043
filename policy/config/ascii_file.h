#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"

namespace sandboxd {

// A file of tokens or certificates, in whichever encoding it was saved. What is not ASCII stays unprintable.
Result<std::string> read_ascii_file(const std::string& path, std::int64_t limit);

}  // namespace sandboxd
