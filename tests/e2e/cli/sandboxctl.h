#pragma once

#include <string>
#include <vector>

#include "tests/support/checks.h"
#include "tests/support/daemon.h"

namespace sandboxd::test {

// `sandboxctl run` with `arguments`, aimed at a test's own socket.
inline Command run_at(const std::string& socket, std::vector<std::string> arguments, std::string input = {}) {
  arguments.insert(arguments.begin(), {program("sandboxctl"), "run", "--socket", socket});
  return {.words = std::move(arguments), .input = std::move(input)};
}

// Any command, aimed at a test's own socket.
inline Command command_at(const std::string& socket, std::vector<std::string> arguments,
                          std::optional<Account> user = std::nullopt) {
  arguments.insert(arguments.begin(), {program("sandboxctl"), "--socket", socket});
  return {.words = std::move(arguments), .user = user};
}

inline Finished control(const Daemon& daemon, std::vector<std::string> arguments,
                        std::optional<Account> user = std::nullopt) {
  return run(command_at(daemon.socket(), std::move(arguments), user));
}

// Logs a line, and then computes until it is stopped.
constexpr const char* kEndlessJob = "() => { console.log('started'); for (;;); }";

inline void await_start(const Process& sandboxctl) {
  REQUIRE(eventually([&] { return sandboxctl.err().contains("started\n"); }));
}

}  // namespace sandboxd::test
