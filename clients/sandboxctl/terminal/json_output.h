#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace sandboxd::cli {

// The same JSON value, indented, and with nothing in its strings that could steer a terminal.
std::string json_for_terminal(std::string_view json);

// Prints checked JSON on stdout: for a terminal as above, and otherwise byte for byte, on one line.
Result<> print_json(std::string_view json);

}  // namespace sandboxd::cli
