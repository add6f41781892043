#pragma once

#include <string_view>

#include "clients/sandboxctl/json_view.h"

namespace sandboxd::cli {

// Whether an outcome's `error` says only that `code` stops too soon. Such code has not run, so it can be
// sent again with more.
bool is_incomplete(std::string_view code, const JsonView& error);

}  // namespace sandboxd::cli
