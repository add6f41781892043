#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/units.h"

namespace sandboxd::cli {

// With the largest code, this still fits the largest request that an operator can allow.
constexpr std::int64_t kLargestDataJson = 400 * kMiB;

// Told of each choice that a reader makes for the user, so that none is silent.
using Notify = std::function<void(std::string_view message)>;

struct InputFile {
  // As messages write it.
  std::string name;
  std::string content;
};

// "-" is stdin.
Result<InputFile> read_input(const std::string& path, std::int64_t limit);

// In lower case, without its dot.
std::string extension_of(std::string_view path);

// The line, from 1, of the byte at `offset`. Lines end in LF, CRLF or CR.
std::size_t line_at(std::string_view text, std::size_t offset);

// A piece of a file in quotation marks, short enough for a message.
std::string in_quotes(std::string_view piece);

}  // namespace sandboxd::cli
