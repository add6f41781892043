#include <algorithm>

#include "clients/sandboxctl/commands/command_line.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/options/suggestions.h"

namespace sandboxd::cli {
namespace {

class HelpCommand : public Command {
 public:
  Usage usage() override {
    return {
        "help", "Show a command's usage", {{"command", &command_, "COMMAND", "Without one, all are listed"}}};
  }

  Attempt<ExitStatus> run(const CommonOptions& /*common*/) override {
    const Commands commands = all_commands();
    std::vector<const char*> words{"sandboxctl", "--help"};
    if (command_) {
      const auto names = command_names(commands);
      if (!std::ranges::contains(names, *command_)) return usage_fault(unknown_command(*command_, names));
      words.insert(words.begin() + 1, command_->c_str());
    }
    return run_command_line(commands, static_cast<int>(words.size()), words.data());
  }

 private:
  std::optional<std::string> command_;
};

}  // namespace

std::unique_ptr<Command> make_help_command() {
  return std::make_unique<HelpCommand>();
}

}  // namespace sandboxd::cli
