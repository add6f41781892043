#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What sandboxctl says on stderr.
namespace sandboxd::cli {

enum class Style : std::uint8_t { Plain, Dim, Warning, Error, Hint };

// `text` in colour, if stderr is a terminal that wants colour.
std::string styled(Style style, std::string_view text);

// Like `printable`, for text whose lines and tabs should stay.
std::string printable_lines(std::string_view text);

// Writes `text` as it stands: escape whatever came from a script or a file first.
void write_stderr(std::string_view text);

// One line each, escaped, behind the program's name.
void print_note(std::string_view message);
void print_warning(std::string_view message);
void print_fault(std::string_view message);

}  // namespace sandboxd::cli
