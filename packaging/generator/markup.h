#pragma once

#include <string>
#include <string_view>

namespace sandboxd::generator {

std::string replaced(std::string_view original, std::string_view from, std::string_view to);

// A line of text for a man page. What stands in `backticks` becomes bold.
std::string to_roff(std::string_view prose);

// `prose` as lines of comment that fit a terminal.
std::string to_comment(std::string_view prose);

}  // namespace sandboxd::generator
