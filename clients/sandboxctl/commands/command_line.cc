#include "clients/sandboxctl/commands/command_line.h"

#include <CLI/CLI.hpp>

#include "base/strings.h"
#include "base/version.h"
#include "clients/sandboxctl/daemon/remote.h"
#include "clients/sandboxctl/options/suggestions.h"
#include "clients/sandboxctl/terminal/messages.h"

namespace sandboxd::cli {
namespace {

CLI::Option* bind(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    return app.add_flag(option.names, **flag, option.help);
  }
  if (auto* const* list = std::get_if<std::vector<std::string>*>(&option.target)) {
    return app.add_option(option.names, **list, option.help)
        ->allow_extra_args(!option.names.starts_with('-'));
  }
  auto* single = std::get<std::optional<std::string>*>(option.target);
  return app.add_option_function<std::string>(
      option.names, [single](const std::string& value) { *single = value; }, option.help);
}

void add_option(CLI::App& app, const Option& option) {
  CLI::Option* added = bind(app, option);
  if (!option.group.empty()) added->group(option.group);
  if (!option.value_name.empty()) added->option_text(option.value_name);
  if (option.choices.empty()) return;
  added->description(text("{}: {}", option.help, join(option.choices, ", ")));
  added->check([choices = option.choices](const std::string& value) {
    if (std::ranges::contains(choices, value)) return std::string();
    return text("\"{}\" is not one of {}", value, join(choices, ", "));
  });
}

// For a command line whose first word left over is a mistyped command or option.
std::optional<std::string> suggest(const CLI::App& app, const Commands& commands) {
  const auto extras = app.remaining(true);
  if (extras.empty()) return std::nullopt;
  const auto chosen = app.get_subcommands();
  if (!extras.front().starts_with('-'))
    return chosen.empty() ? std::optional(unknown_command(extras.front(), command_names(commands)))
                          : std::nullopt;
  if (chosen.empty() || !app.remaining().empty() || !extras.front().starts_with("--")) return std::nullopt;
  std::vector<std::string> names;
  for (const CLI::Option* option : chosen.front()->get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  return unknown_option(chosen.front()->get_name(), extras.front(), names);
}

ExitStatus finish(const Attempt<ExitStatus>& status) {
  if (status) return *status;
  print_fault(status.error().message);
  return status.error().status;
}

}  // namespace

std::vector<Option> common_options(CommonOptions& common) {
  return {{"--socket", &common.socket, "PATH", "The daemon's socket; default $SANDBOXD_SOCKET"},
          {"--url", &common.url, "URL", "The daemon's address, in place of a socket; default $SANDBOXD_URL"},
          {"--token-file", &common.token_file, "FILE", "The token for --url; default $SANDBOXD_TOKEN"},
          {"--ca-file", &common.ca_file, "FILE",
           "The CA that --url must be signed by; default $SANDBOXD_CA_FILE, else the host's"}};
}

ExitStatus run_command_line(const Commands& commands, int argc, const char* const* argv) {
  CommonOptions common;
  const std::vector<Option> shared = common_options(common);

  CLI::App app("Runs JavaScript, Python and shell scripts in sandboxd's confined workers.", "sandboxctl");
  app.set_version_flag("--version", text("sandboxctl {}", version()));
  app.get_formatter()->column_width(32);
  app.require_subcommand(0, 1);
  for (const Option& option : shared) add_option(app, option);

  std::vector<const CLI::App*> parsers;
  for (const auto& command : commands) {
    const Usage usage = command->usage();
    CLI::App* parser = app.add_subcommand(usage.name, usage.summary)->footer(usage.footer);
    for (const Option& option : shared) add_option(*parser, option);
    for (const Option& option : usage.options) add_option(*parser, option);
    parsers.push_back(parser);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::Success;
  } catch (const CLI::ParseError& error) {
    if (auto suggestion = error.get_name() == "ExtrasError" ? suggest(app, commands) : std::nullopt)
      return finish(usage_fault(std::move(*suggestion)));
    std::string_view reason = error.what();
    if (reason.starts_with(app.get_name() + ": ")) reason.remove_prefix(app.get_name().size() + 2);
    return finish(usage_fault(text("{}; see --help", reason)));
  }

  if (const Result<> checked = check_common_options(common); !checked)
    return finish(usage_fault(checked.error()));
  for (std::size_t at = 0; at < parsers.size(); ++at) {
    if (parsers[at]->parsed()) return finish(commands[at]->run(common));
  }
  write_stderr(app.help());
  return ExitStatus::Usage;
}

}  // namespace sandboxd::cli
