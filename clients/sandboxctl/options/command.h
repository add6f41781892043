#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "clients/sandboxctl/options/exit_status.h"

namespace sandboxd::cli {

// A flag, an option or a positional argument.
struct Option {
  // "-e,--eval", or a bare word for a positional argument.
  std::string names;
  // Where the value goes. A bool makes a flag, and a vector an option that may be repeated.
  std::variant<bool*, std::optional<std::string>*, std::vector<std::string>*> target;
  std::string value_name;
  std::string help;
  // If there are any, no other value is accepted.
  std::vector<std::string> choices;
  // The heading under which --help lists it.
  std::string group;
};

struct Usage {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string footer;
};

// What every command accepts, before or after its name.
struct CommonOptions {
  std::optional<std::string> socket;
  std::optional<std::string> url;
  std::optional<std::string> token_file;
  std::optional<std::string> ca_file;
};

// A subcommand. It describes its options as data, so that only command_line.cc compiles CLI11.
class Command {
 public:
  virtual ~Command() = default;

  // The options point into this object, and are filled in before `run`.
  virtual Usage usage() = 0;

  // The caller prints a fault.
  virtual Attempt<ExitStatus> run(const CommonOptions& common) = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

}  // namespace sandboxd::cli
