#include <cstdio>
#include <filesystem>
#include <system_error>

#include <CLI/CLI.hpp>

#include "base/os/process.h"
#include "base/version.h"
#include "supervisor/daemon/daemon.h"

namespace sandboxd {
namespace {

struct Arguments {
  std::string config_file;
  std::optional<std::string> socket;
  std::optional<std::string> state_dir;
  std::vector<std::string> assignments;
  bool is_private = false;
};

Result<ConfigSource> to_source(const Arguments& arguments) {
  ConfigSource source;
  // `sandboxctl config set` is told this path, and runs in another folder.
  if (!arguments.config_file.empty()) source.file = std::filesystem::absolute(arguments.config_file);
  for (const std::string& assignment : arguments.assignments) {
    auto setting = parse_assignment(assignment);
    RETURN_IF_FAILED(setting);
    source.overrides.push_back(std::move(*setting));
  }
  if (arguments.socket) source.overrides.push_back({"socket.path", *arguments.socket, false, "--socket"});
  if (arguments.state_dir)
    source.overrides.push_back({"state_dir", *arguments.state_dir, false, "--state-dir"});
  return source;
}

int run(int count, char** values) {
  Arguments arguments;
  CLI::App program("Runs untrusted JavaScript in confined, pre-warmed, single-use workers.", "sandboxd");
  program.add_option("--config", arguments.config_file, "A TOML file; none is needed")->type_name("FILE");
  program.add_option("--socket", arguments.socket, "The Unix socket to listen on")->type_name("PATH");
  program.add_option("--state-dir", arguments.state_dir, "The folder for what the daemon stores")
      ->type_name("DIR");
  program.add_option("--set", arguments.assignments, "Sets one key, over the file")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  program.add_flag("--private", arguments.is_private,
                   "Serve the parent process: print \"ready\", and end when stdin does");
  program.set_version_flag("--version", "sandboxd " + std::string(version()));
  try {
    program.parse(count, values);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : kUsageError;
  }

  const auto source = to_source(arguments);
  const auto config =
      source.and_then([](const ConfigSource& from) { return load_config(from, measure_host()); });
  if (!config) {
    std::fprintf(stderr, "sandboxd: %s\n", config.error().c_str());
    return kUsageError;
  }
  LiveConfig live(*source, *config);
  try {
    return run_daemon(live, arguments.is_private ? Audience::Parent : Audience::Anyone);
  } catch (const std::system_error& error) {
    // It is how std::thread fails. Caught, it unwinds the daemon, which removes its socket and cgroups.
    if (error.code() != std::errc::resource_unavailable_try_again) throw;
    std::fprintf(stderr, "sandboxd: cannot start a thread: %s\n", error.what());
    return 1;
  }
}

}  // namespace
}  // namespace sandboxd

int main(int count, char** values) {
  sandboxd::fill_standard_descriptors();
  return sandboxd::run(count, values);
}
