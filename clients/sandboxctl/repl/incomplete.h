#pragma once

#include <string_view>

#include "ipc/json/value.h"

namespace sandboxd::cli {

// Whether an outcome's `error` says only that `code` stops too soon. Such code has not run, so it can be
// sent again with more.
bool is_incomplete(std::string_view code, const JsonValue& error);

}  // namespace sandboxd::cli
