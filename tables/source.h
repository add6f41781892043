#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace sandboxd {

// Told of each choice that a reader makes for the user, so that none is silent.
using Notify = std::function<void(std::string_view message)>;

// Who reads a table: `sandboxctl run --data`, or `query` in a job. Each spells the options its own way, and
// only SQL has types for dates and long integers.
enum class Consumer : std::uint8_t { CommandLine, Sql };

// A file's content, and the words for messages about it. It owns nothing.
struct TextSource {
  // May be empty.
  std::string_view name;
  std::string_view content;
  Consumer consumer = Consumer::CommandLine;

  // "sales.csv", or "the file".
  std::string_view subject() const { return name.empty() ? "the file" : name; }
  // "sales.csv:3", or "line 3".
  std::string place(std::size_t line) const;
  // For ("last-line", "4"): `--last-line 4`, or `lastLine: 4`.
  std::string option(std::string_view flag, std::string_view value = {}) const;
};

// The line, from 1, of the byte at `offset`. Lines end in LF, CRLF or CR.
std::size_t line_at(std::string_view text, std::size_t offset);

// A piece of a file in quotation marks, short enough for a message.
std::string in_quotes(std::string_view piece);

// What lies within the Markdown fence of data that was pasted from a chat, and before DOS's end-of-file mark.
// The fence's first line still counts as a line.
std::string_view without_wrapping(std::string_view content);

}  // namespace sandboxd
