#include "tests/e2e/guest/scripts.h"

namespace sandboxd::test {

void check_values(std::initializer_list<Script> scripts, const std::string& more) {
  std::vector<Case> cases;
  for (const auto& [code, value, log] : scripts)
    cases.push_back({code, {code, "[1, 2]", {}, more}, {.value = value, .log_has = log}});
  check_cases(cases);
}

void check_failures(std::initializer_list<FailingScript> scripts, const std::string& more) {
  const Daemon daemon;
  Client client = daemon.connect();
  client.on_tool(standard_tools);
  for (const FailingScript& script : scripts) {
    INFO("code: ", std::string(script.code));
    const Json outcome = client.execute({script.code, "[1, 2]", {}, more});
    check_outcome(outcome, {.error = script.error,
                            .line = script.line,
                            .column = script.column,
                            .message_has = script.message_has});
    CHECK_CONTAINS(outcome["error"]["hint"].str(), script.hint_has);
  }
}

}  // namespace sandboxd::test
