#pragma once

#include <string_view>

#include "ipc/json/value.h"

namespace sandboxd::cli {

// Whether an outcome's `error` says only that `code` stops too soon. Such code has not run, so it can be
// sent again with more.
bool is_incomplete(std::string_view code, const JsonValue& error);

// A block of Python has no closing mark. It lasts until a line that does not continue it.
bool starts_python_block(std::string_view code);
bool continues_python_block(std::string_view line);

}  // namespace sandboxd::cli
