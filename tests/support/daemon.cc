#include "tests/support/daemon.h"

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

DaemonOptions placed_in(const TempFolder& folder, DaemonOptions options) {
  if (options.socket.empty()) options.socket = folder / "sandboxd.sock";
  if (options.state_dir.empty()) options.state_dir = folder / "state";
  if (options.user && ::chown(folder.path().c_str(), options.user->uid, options.user->gid) != 0)
    must<void>(system_failure("chown", folder.path()));
  return options;
}

Command command_for(const DaemonOptions& options) {
  Command command{
      .words = {program("sandboxd"), "--socket", options.socket, "--state-dir", options.state_dir},
      .environment = options.environment,
      .user = options.user};
  for (const std::string& setting : options.settings)
    command.words.insert(command.words.end(), {"--set", setting});
  command.words.insert(command.words.end(), options.arguments.begin(), options.arguments.end());
  command.words.insert(command.words.begin(), options.launcher.begin(), options.launcher.end());
  return command;
}

}  // namespace

Daemon::Daemon(DaemonOptions options)
    : options_(placed_in(folder_, std::move(options))), process_(command_for(options_)) {
  if (!eventually([this] { return !process_.running() || connect_error(socket()) == 0; }) ||
      !process_.running()) {
    throw std::runtime_error("the daemon did not start: " + log());
  }
}

Daemon::~Daemon() {
  if (!waited_) {
    signal(SIGTERM);
    const bool stopped = eventually([this] { return !process_.running(); });
    CHECK_MESSAGE((stopped ? process_.wait().status : -1) == 0, "the daemon did not stop cleanly");
  }
  // CTest shows this for a test that fails.
  constexpr std::size_t kShownBytes = 3000;
  const std::string whole = log();
  std::printf("The daemon's log ends:\n%s",
              whole.c_str() + whole.size() - std::min(whole.size(), kShownBytes));
}

Finished Daemon::run_to_end(DaemonOptions options) {
  const TempFolder folder;
  return run(command_for(placed_in(folder, std::move(options))));
}

bool Daemon::eventually_logs(std::string_view part) const {
  return eventually([&] { return log().contains(part); });
}

std::vector<pid_t> Daemon::workers(std::string_view state) const {
  std::vector<pid_t> pids;
  for (const Json& worker : status()["workers"].elements()) {
    if (worker["state"] == state) pids.push_back(static_cast<pid_t>(worker["pid"].integer()));
  }
  return pids;
}

std::vector<pid_t> Daemon::await_workers(std::string_view state, std::size_t count) const {
  std::vector<pid_t> pids;
  if (!eventually([&] { return (pids = workers(state)).size() == count; }))
    throw std::runtime_error(text("there are never {} {} workers: {}", count, state, status().str()));
  return pids;
}

void Daemon::await_status(std::string_view field, const Json& value) const {
  if (!eventually([&] { return status()[field] == value; }))
    throw std::runtime_error(text("{} is never {}: {}", field, value.str(), status().str()));
}

Finished Daemon::wait() {
  waited_ = true;
  return process_.wait();
}

}  // namespace sandboxd::test
