#pragma once

#include <string>

#include "tests/support/cases.h"

namespace sandboxd::test {

// An open session, and the connection that opened it. Tools are answered by `standard_tools`.
struct OpenSession {
  explicit OpenSession(const Daemon& daemon, const Json& params = {});

  // The same job, in this session.
  Job in(Job job) const;
  Json run(const Job& job) { return client.execute(in(job)); }
  // Also checks that the session's variables were kept.
  void check(const Job& job, const Expected& expected);

  Client client;
  std::string id;
};

}  // namespace sandboxd::test
