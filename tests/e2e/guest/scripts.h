#pragma once

#include <initializer_list>
#include <string>

#include "tests/support/cases.h"

namespace sandboxd::test {

// Code, and what must come of it.
struct Script {
  const char* code;
  const char* value;
  // Part of the log.
  const char* log = "";
};

struct FailingScript {
  const char* code;
  const char* error;
  const char* message_has;
  int line = 0;
  int column = 0;
  const char* hint_has = "";
};

// Each runs with the data `[1, 2]`. `more` is as in Job.
void check_values(std::initializer_list<Script> scripts, const std::string& more = "");
void check_failures(std::initializer_list<FailingScript> scripts, const std::string& more = "");

}  // namespace sandboxd::test
