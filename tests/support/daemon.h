#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/client.h"
#include "tests/support/process.h"
#include "tests/support/temp_folder.h"

namespace sandboxd::test {

struct DaemonOptions {
  // KEY=VALUE, each given to --set.
  std::vector<std::string> settings;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::optional<Account> user;
  // A command that sets the scene and then runs its arguments, such as `unshare -U`.
  std::vector<std::string> launcher;
  // Each is in a folder of the daemon's own unless given.
  std::string socket;
  std::string state_dir;
};

// The real sandboxd, accepting connections. If it still runs when this is destroyed, it must stop cleanly on
// SIGTERM; if it ended and the test never waited for that, the test fails.
class Daemon {
 public:
  explicit Daemon(DaemonOptions options = {});
  ~Daemon();

  // For a test in which the daemon refuses to start.
  static Finished run_to_end(DaemonOptions options);

  const std::string& socket() const { return options_.socket; }
  const std::string& state_dir() const { return options_.state_dir; }
  pid_t pid() const { return process_.pid(); }
  std::string log() const { return process_.err(); }
  [[nodiscard]] bool eventually_logs(std::string_view part) const;

  Client connect(std::optional<Account> user = std::nullopt) const { return Client(socket(), user); }
  // Each on a connection of its own.
  Json execute(const Job& job) const { return connect().execute(job); }
  Json status() const { return connect().status(); }

  // The pids of the workers in `state`, now.
  std::vector<pid_t> workers(std::string_view state) const;
  // Waits until exactly `count` are in `state`.
  std::vector<pid_t> await_workers(std::string_view state, std::size_t count) const;
  // Waits until `status` gives `value` for `field`.
  void await_status(std::string_view field, const Json& value) const;

  void signal(int number) { process_.signal(number); }
  Finished wait();

 private:
  TempFolder folder_;
  DaemonOptions options_;
  Process process_;
  bool waited_ = false;
};

}  // namespace sandboxd::test
