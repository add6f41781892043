#pragma once

#include <expected>
#include <string>
#include <string_view>

#include <fmt/base.h>

namespace sandboxd {

// A value, or a sentence that tells a person why there is none.
template <typename T = void>
using Result = std::expected<T, std::string>;

std::string vformat(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, without the compile time that <fmt/format.h> costs each file.
template <typename... Arguments>
std::string text(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return sandboxd::vformat(pattern.get(), fmt::make_format_args(arguments...));
}

template <typename... Arguments>
std::unexpected<std::string> failure(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return std::unexpected(sandboxd::vformat(pattern.get(), fmt::make_format_args(arguments...)));
}

// "step: what errno means". Call it straight after the call that failed.
std::unexpected<std::string> system_failure(std::string_view step, std::string_view subject = {});

}  // namespace sandboxd

// Returns the error of a failed std::expected from the enclosing function.
#define RETURN_IF_FAILED(expression)                                                         \
  do {                                                                                       \
    if (auto&& checked_ = (expression); !checked_) return std::unexpected(checked_.error()); \
  } while (false)
