#include "packaging/generator/completion.h"

#include "base/result.h"
#include "base/strings.h"
#include "packaging/generator/commands.h"
#include "packaging/generator/markup.h"

namespace sandboxd::generator {
namespace {

// The first has no name, and stands for the words before a command.
std::vector<CommandSyntax> commands_with_common_arguments() {
  std::vector<CommandSyntax> commands = command_syntax();
  commands.insert(commands.begin(), {.arguments = {{.flags = {"--version"}, .help = "Print the version"}}});
  for (CommandSyntax& command : commands) command.arguments.append_range(common_arguments());
  return commands;
}

std::string shell_word(std::string_view word) {
  return text("'{}'", replaced(word, "'", "'\\''"));
}

std::string bash_values(const Argument& argument) {
  return argument.takes_path() ? "@files" : shell_word(join(argument.suggestions(), " "));
}

std::string zsh_specifications(const Argument& argument) {
  std::string value;
  if (!argument.value_name.empty()) {
    const auto words = argument.suggestions();
    const std::string action = words.empty() ? " " : text("({})", join(words, " "));
    value =
        text(":{}:{}", replaced(argument.value_name, ":", "\\:"), argument.takes_path() ? "_files" : action);
  }
  const std::string_view repeats = argument.repeats ? "*" : "";
  if (argument.is_positional()) return ' ' + shell_word(text("{}{}", repeats, value));
  std::string specifications;
  for (const std::string& flag : argument.flags) {
    const bool may_join = flag.starts_with("--") && !value.empty();
    specifications += ' ' + shell_word(text("{}{}{}[{}]{}", repeats, flag, may_join ? "=" : "",
                                            replaced(argument.help, "]", "\\]"), value));
  }
  return specifications;
}

std::string fish_word(std::string_view word) {
  return text("'{}'", replaced(replaced(word, "\\", "\\\\"), "'", "\\'"));
}

std::string fish_options(const Argument& argument) {
  std::string options;
  for (const std::string& flag : argument.flags)
    options += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
  if (!argument.is_positional() && !argument.value_name.empty())
    options += argument.takes_path() ? " -r" : " -x";
  if (argument.takes_path()) options += " -F";
  if (const auto words = argument.suggestions(); !words.empty())
    options += " -a " + fish_word(join(words, " "));
  return text("{} -d {}", options, fish_word(argument.help));
}

}  // namespace

std::string commands_for_bash() {
  std::string cases;
  std::vector<std::string> names;
  for (const CommandSyntax& command : commands_with_common_arguments()) {
    if (!command.name.empty()) names.push_back(command.name);
    std::vector<std::string> flags;
    std::vector<std::string> values;
    std::vector<std::string> positionals;
    for (const Argument& argument : command.arguments) {
      if (argument.is_positional()) positionals.push_back(bash_values(argument));
      for (const std::string& flag : argument.flags) {
        flags.push_back(flag);
        if (!argument.value_name.empty()) values.push_back(text("[{}]={}", flag, bash_values(argument)));
      }
    }
    if (command.name.empty()) positionals = {"\"$commands\""};
    cases += text("    '{}')\n      flags='{}'\n      values=({})\n      positionals=({})\n      ;;\n",
                  command.name, join(flags, " "), join(values, " "), join(positionals, " "));
  }
  return text("_sandboxctl_syntax() {{\n  local commands='{}'\n  case $1 in\n{}  esac\n}}\n",
              join(names, " "), cases);
}

std::string commands_for_zsh() {
  std::string summaries;
  std::string cases;
  for (const CommandSyntax& command : commands_with_common_arguments()) {
    if (!command.name.empty()) summaries += text("  {}\n", shell_word(command.name + ':' + command.summary));
    cases += text("    '{}') specifications=(\n", command.name);
    for (const Argument& argument : command.arguments)
      cases += text("     {}\n", zsh_specifications(argument));
    cases += "    ) ;;\n";
  }
  return text("local -a summaries=(\n{})\n\n_sandboxctl_syntax() {{\n  case $1 in\n{}  esac\n}}\n", summaries,
              cases);
}

std::string commands_for_fish() {
  std::string lines;
  for (const CommandSyntax& command : commands_with_common_arguments()) {
    if (!command.name.empty()) {
      lines += text("complete -c sandboxctl -n '__sandboxctl_at \"\"' -a {} -d {}\n", command.name,
                    fish_word(command.summary));
    }
    int position = 0;
    for (const Argument& argument : command.arguments) {
      lines += text("complete -c sandboxctl -n '__sandboxctl_at \"{}\"{}'{}\n", command.name,
                    argument.is_positional() ? text(" {}", ++position) : "", fish_options(argument));
    }
  }
  return lines;
}

}  // namespace sandboxd::generator
