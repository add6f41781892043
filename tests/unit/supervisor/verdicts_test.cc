#include "supervisor/jobs/verdicts.h"

#include <array>
#include <csignal>
#include <random>

#include <doctest/doctest.h>

#include "ipc/json/scanner.h"

namespace sandboxd {

using namespace std::chrono_literals;

TEST_CASE("every death is a system error, and only the evidence decides which") {
  const std::vector<std::optional<OomEvidence>> counters{std::nullopt, OomEvidence{},
                                                         OomEvidence{true, false}, OomEvidence{true, true}};
  for (int signal = 0; signal < NSIG; ++signal) {
    for (const auto& oom : counters) {
      CAPTURE(signal);
      // A worker that exits with 137 proves nothing.
      const Error error = verdict_on_death({.exit = {signal, 137}, .oom = oom});
      const bool is_oom_kill = signal == SIGKILL && oom && oom->killed;
      CHECK(error.is_system_error());
      CHECK((error.code == ErrorCode::WorkerOomKilled) == is_oom_kill);
      CHECK((error.code == ErrorCode::SandboxViolation) == (signal == SIGSYS));
      CHECK(error.exit_code == (signal == 0 ? 137 : 128 + signal));
      CHECK(error.retryable == (signal == SIGTERM || (signal == SIGKILL && oom && !oom->own_cap_hit)));
    }
  }
}

TEST_CASE("nothing that a worker reports makes a system error, or one that is retryable") {
  const char* details =
      R"({"code":"INTERNAL","isSystemError":true,"retryable":true,"exitCode":137,"line":-1,"column":1e99})";
  for (std::uint32_t claim = 0; claim < 300; ++claim) {
    const auto error = verdict_on_fault(static_cast<Fault>(claim), details, {});
    CHECK(error.has_value() == (claim <= std::to_underlying(Fault::InvalidData)));
    if (!error) continue;
    CHECK_FALSE(error->is_system_error());
    CHECK_FALSE(error->retryable);
    CHECK_FALSE((error->exit_code || error->line || error->column));
  }
}

TEST_CASE("whatever a report's details hold, its fault alone decides the code, and it stays on one line") {
  constexpr std::array kNames{"message", "name", "stack",     "hint",          "sourceLine", "line",
                              "column",  "code", "retryable", "isSystemError", "exitCode",   "signal"};
  constexpr std::array kValues{R"("TIMEOUT")",
                               R"("out of memory")",
                               R"("\"}}\n{\"id\":1")",
                               R"("\ud800\r")",
                               "true",
                               "null",
                               "0",
                               "7",
                               "137",
                               "-1e999",
                               "1e999",
                               R"([{"code":"INTERNAL"}])"};
  constexpr std::array kCodeOfFault{ErrorCode::Syntax, ErrorCode::Runtime, ErrorCode::Memory,
                                    ErrorCode::OutputTooLarge, ErrorCode::InvalidData};
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const auto any_of = [&](const auto& all) { return all[random() % all.size()]; };
    std::string details = R"({"":0)";
    for (auto left = random() % 8; left > 0; --left) {
      details += text(R"(,"{}":)", any_of(kNames));
      details += any_of(kValues);
    }
    details += '}';
    CAPTURE(details);
    const std::size_t fault = random() % kCodeOfFault.size();
    const Error error = verdict_on_fault(static_cast<Fault>(fault), details, {}).value();
    REQUIRE(error.code == kCodeOfFault[fault]);
    REQUIRE_FALSE((error.retryable || error.exit_code || error.signal));
    REQUIRE((error.line.value_or(1) >= 1 && error.column.value_or(1) >= 1));
    const std::string json = error.to_json().str();
    REQUIRE(check_json(json).has_value());
    REQUIRE(json.find_first_of("\r\n") == std::string::npos);
  }
}

}  // namespace sandboxd
