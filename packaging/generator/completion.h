#pragma once

#include <string>

// What each shell's completion of sandboxctl needs to know about its commands.
namespace sandboxd::generator {

std::string commands_for_bash();
std::string commands_for_zsh();
std::string commands_for_fish();

}  // namespace sandboxd::generator
