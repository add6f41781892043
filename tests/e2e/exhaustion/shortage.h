#pragma once

#include <string_view>

#include "tests/e2e/http/http_client.h"
#include "tests/e2e/workspace/files.h"

// What a daemon must do whichever resource has run out. Each takes a connection that was made beforehand.
namespace sandboxd::test {

// That for a second it neither computes nor fills its log.
void check_does_not_spin(const Daemon& daemon);

// Runs jobs until no warm worker is left. The caller, `status` and the log must then all name the `cause`.
void check_turns_jobs_away(const Daemon& daemon, Client& client, std::string_view cause);

// That the pool fills again before any job asks for a worker.
void check_recovers(const Daemon& daemon, Client& client);

// Kills the template, and waits until the start of the next has failed for `cause`.
void check_template_cannot_restart(Client& client, std::string_view cause);

}  // namespace sandboxd::test
