#include "clients/sandboxctl/commands/command_line.h"

#include <CLI/CLI.hpp>

#include "base/strings.h"
#include "base/version.h"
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

ExitStatus finish(const Attempt<ExitStatus>& status) {
  if (status) return *status;
  print_fault(status.error().message);
  return status.error().status;
}

}  // namespace

Option socket_option(CommonOptions& common) {
  return {"--socket", &common.socket, "PATH", "The daemon's socket; default $SANDBOXD_SOCKET"};
}

ExitStatus run_command_line(const Commands& commands, int argc, const char* const* argv) {
  CommonOptions common;
  const Option socket = socket_option(common);

  CLI::App app("Runs JavaScript in sandboxd's confined workers.", "sandboxctl");
  app.set_version_flag("--version", text("sandboxctl {}", version()));
  app.get_formatter()->column_width(32);
  app.require_subcommand(0, 1);
  add_option(app, socket);

  std::vector<const CLI::App*> parsers;
  for (const auto& command : commands) {
    const Usage usage = command->usage();
    CLI::App* parser = app.add_subcommand(usage.name, usage.summary)->footer(usage.footer);
    add_option(*parser, socket);
    for (const Option& option : usage.options) add_option(*parser, option);
    parsers.push_back(parser);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::Success;
  } catch (const CLI::ParseError& error) {
    std::string_view reason = error.what();
    if (reason.starts_with(app.get_name() + ": ")) reason.remove_prefix(app.get_name().size() + 2);
    return finish(usage_fault(text("{}; see --help", reason)));
  }

  for (std::size_t at = 0; at < parsers.size(); ++at) {
    if (parsers[at]->parsed()) return finish(commands[at]->run(common));
  }
  write_stderr(app.help());
  return ExitStatus::Usage;
}

}  // namespace sandboxd::cli
