#include "tests/e2e/exhaustion/shortage.h"

#include <algorithm>
#include <csignal>
#include <thread>

#include "tests/support/host.h"

namespace sandboxd::test {
namespace {

Json template_in(const Json& status) {
  return status["templates"].elements().at(0);
}

}  // namespace

void check_does_not_spin(const Daemon& daemon) {
  const auto records = [&] { return std::ranges::count(daemon.log(), '\n'); };
  const auto records_before = records();
  const std::int64_t cpu_before_ms = cpu_time_ms(daemon.pid());
  // There is no event for nothing happening.
  std::this_thread::sleep_for(std::chrono::seconds(1));
  CHECK(cpu_time_ms(daemon.pid()) - cpu_before_ms < 150);
  CHECK(records() - records_before < 15);
}

void check_turns_jobs_away(const Daemon& daemon, Client& client, std::string_view cause) {
  Json outcome;
  REQUIRE(eventually([&] { return (outcome = client.execute({"1"}))["ok"] == false; }));
  check_outcome(outcome, {.error = "UNAVAILABLE", .message_has = std::string(cause)});
  CHECK(outcome["error"]["retryable"] == true);
  CHECK_CONTAINS(template_in(client.status())["trouble"].string(), cause);
  CHECK(daemon.eventually_logs(cause));
}

void check_recovers(const Daemon& daemon, Client& client) {
  CHECK(eventually([&] {
    const Json status = client.status();
    return status["warmCount"] == status["pool"]["warm"] && template_in(status)["trouble"].missing();
  }));
  check_serves(daemon);
}

void check_template_cannot_restart(Client& client, std::string_view cause) {
  REQUIRE(::kill(static_cast<pid_t>(template_in(client.status())["pid"].integer()), SIGKILL) == 0);
  CHECK(eventually([&] {
    const Json now = template_in(client.status());
    return now["state"] == "down" && now["trouble"].str().contains(cause);
  }));
}

}  // namespace sandboxd::test
