#pragma once

#include "clients/sandboxctl/options/command.h"

// What to say of a word that is mistyped.
namespace sandboxd::cli {

std::vector<std::string> command_names(const Commands& commands);

std::string unknown_command(std::string_view word, const std::vector<std::string>& names);
std::string unknown_option(std::string_view command, std::string_view word,
                           const std::vector<std::string>& names);

}  // namespace sandboxd::cli
