#include "tests/support/sessions.h"

namespace sandboxd::test {

OpenSession::OpenSession(const Daemon& daemon, const Json& params)
    : client(daemon.connect()), id(client.call("session.open", params)["session"].string()) {
  client.on_tool(standard_tools);
}

Job OpenSession::in(Job job) const {
  job.more += text(R"({}"session": "{}")", job.more.empty() ? "" : ", ", id);
  return job;
}

void OpenSession::check(const Job& job, const Expected& expected) {
  CAPTURE(job.code);
  const Json outcome = run(job);
  check_outcome(outcome, expected);
  CHECK(outcome["stateReset"].missing());
}

}  // namespace sandboxd::test
