#pragma once

#include <string>
#include <vector>

namespace sandboxd::generator {

// An option or a positional argument of one of sandboxctl's commands.
struct Argument {
  // Such as "-e" and "--eval". A positional argument has none.
  std::vector<std::string> flags;
  // Empty for an option that takes no value.
  std::string value_name;
  std::string help;
  std::vector<std::string> choices;
  bool repeats = false;

  bool is_positional() const { return flags.empty(); }
  bool takes_path() const {
    return value_name.ends_with("FILE") || value_name == "PATH" || value_name == "DIR";
  }
  // The values that a shell should offer.
  std::vector<std::string> suggestions() const;
};

struct CommandSyntax {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<Argument> arguments;
};

// From the table that sandboxctl itself parses with.
std::vector<CommandSyntax> command_syntax();

// The options that stand before or after any command's name.
std::vector<Argument> common_arguments();

std::string commands_as_roff();

}  // namespace sandboxd::generator
