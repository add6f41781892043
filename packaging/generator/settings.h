#pragma once

#include <string>

// The table of configuration keys, in the forms that people read.
namespace sandboxd::generator {

std::string keys_as_markdown();
std::string keys_as_roff();
// Every key is commented out, and those of tables with a NAME come last.
std::string keys_as_toml();

}  // namespace sandboxd::generator
