#include "packaging/generator/commands.h"

#include "base/strings.h"
#include "clients/sandboxctl/commands/command_line.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/options/suggestions.h"
#include "packaging/generator/markup.h"
#include "policy/config/keys.h"

namespace sandboxd::generator {
namespace {

Argument to_argument(const cli::Option& option) {
  Argument argument{.value_name = option.value_name,
                    .help = option.help,
                    .choices = option.choices,
                    .repeats = std::holds_alternative<std::vector<std::string>*>(option.target)};
  for (const std::string_view name : split(option.names, ",")) {
    if (name.starts_with('-')) argument.flags.emplace_back(name);
  }
  if (argument.value_name.empty() && !std::holds_alternative<bool*>(option.target))
    argument.value_name = argument.is_positional() ? option.names : "VALUE";
  return argument;
}

std::string argument_as_roff(const Argument& argument) {
  std::string heading = argument.is_positional() ? "" : to_roff(text("`{}` ", join(argument.flags, ", ")));
  if (!argument.value_name.empty()) heading += text("\\fI{}\\fR", to_roff(argument.value_name));
  const std::string choices = argument.choices.empty() ? "" : text(": `{}`", join(argument.choices, "`, `"));
  return text(".TP\n{}\n{}.\n", heading, to_roff(argument.help + choices));
}

}  // namespace

std::vector<std::string> Argument::suggestions() const {
  if (value_name == "COMMAND") return cli::command_names(cli::all_commands());
  if (!value_name.starts_with("KEY")) return choices;
  std::vector<std::string> names;
  for (const ConfigKey& key : config_keys()) {
    if (!key.entries) names.push_back(key.name);
  }
  return names;
}

std::vector<CommandSyntax> command_syntax() {
  std::vector<CommandSyntax> commands;
  for (const auto& command : cli::all_commands()) {
    const cli::Usage usage = command->usage();
    CommandSyntax& syntax = commands.emplace_back(usage.name, usage.summary, usage.footer);
    for (const cli::Option& option : usage.options) syntax.arguments.push_back(to_argument(option));
  }
  return commands;
}

std::vector<Argument> common_arguments() {
  cli::CommonOptions unused;
  std::vector<Argument> arguments;
  for (const cli::Option& option : cli::common_options(unused)) arguments.push_back(to_argument(option));
  arguments.push_back({.flags = {"-h", "--help"}, .help = "Print the usage"});
  return arguments;
}

std::string commands_as_roff() {
  std::string page;
  for (const Argument& argument : common_arguments()) page += argument_as_roff(argument);
  page += ".SH COMMANDS\n";
  for (const CommandSyntax& command : command_syntax()) {
    page += text(".SS {}\n{}.\n", to_roff(command.name), to_roff(command.summary));
    for (const Argument& argument : command.arguments) page += argument_as_roff(argument);
    if (!command.footer.empty()) page += text(".PP\n{}\n", to_roff(command.footer));
  }
  return page;
}

}  // namespace sandboxd::generator
