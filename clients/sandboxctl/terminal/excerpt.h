#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ipc/json/value.h"

namespace sandboxd::cli {

struct Excerpt {
  // Safe for a terminal, and cut to the part around the caret.
  std::string text;
  // How many cells of the terminal come before the caret.
  std::size_t caret = 0;
};

// The line of JavaScript at a position. Both count from 1, and the column in UTF-16 units, as errors do.
std::optional<Excerpt> excerpt_at(std::string_view code, std::size_t line, std::size_t column);

// The line at which an outcome's `error` lies. In a session that may be in an earlier job's code, so `code`
// serves only where the daemon left a long line out.
std::optional<Excerpt> excerpt_of(const JsonValue& error, std::string_view code);

}  // namespace sandboxd::cli
