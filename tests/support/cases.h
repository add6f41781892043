#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/checks.h"
#include "tests/support/daemon.h"

namespace sandboxd::test {

// What an outcome must be. What is left out is not checked.
struct Expected {
  // JSON text, for a job that succeeds.
  std::string value;
  // For one that fails: the error code, or several with `|` between them.
  std::string error;
  std::string name;
  int line = 0;
  int column = 0;
  std::string message_has;
  std::string log_has;
};

struct Case {
  std::string name;
  Job job;
  Expected expected;
};

// Also checks the shape that every outcome has.
void check_outcome(const Json& outcome, const Expected& expected);

// Runs the cases in turn on one connection, which answers with `standard_tools`.
void check_cases(const Daemon& daemon, const std::vector<Case>& cases);
void check_cases(const std::vector<Case>& cases);

// That the daemon still runs an ordinary job.
void check_serves(const Daemon& daemon);

// `echo` returns its arguments, `fail` fails with "failed", and `dataProxy` returns "pong". Any other tool
// has no handler.
Json standard_tools(const Json& params);

// The messages of an outcome's log, each on a line.
std::string log_text(const Json& outcome);

}  // namespace sandboxd::test
