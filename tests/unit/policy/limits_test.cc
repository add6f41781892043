#include "policy/limits.h"

#include <cmath>
#include <map>

#include "policy/errors.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

RequestedLimits requested(const std::map<std::string, double>& values) {
  RequestedLimits limits;
  for (const auto& [name, value] : values) must(limits.set(name, value, kDefaultCeilings));
  return limits;
}

std::string refusal(std::string_view name, double value) {
  return RequestedLimits().set(name, value, kDefaultCeilings).error_or("accepted");
}

}  // namespace

TEST_CASE("each limit is accepted from its minimum to its ceiling, and refused by name beyond") {
  for (const LimitKind& kind : limit_kinds()) {
    const std::string name(kind.name);
    const auto least = static_cast<double>(kind.minimum);
    const auto most = static_cast<double>(kDefaultCeilings.*kind.field);
    CHECK(requested({{name, least}}).over({}).*kind.field == kind.minimum);
    CHECK(requested({{name, most}}).over({}).*kind.field == kDefaultCeilings.*kind.field);
    for (const double wrong : {least - 1, most + 1, 1e300, HUGE_VAL, -HUGE_VAL, std::nan("")})
      CHECK_CONTAINS(refusal(name, wrong), "limits." + name);
  }
}

TEST_CASE("an unknown limit is refused with the nearest name") {
  CHECK_CONTAINS(refusal("timeout", 1), "nearest is limits.timeoutMs");
  CHECK_CONTAINS(refusal("memoryMB", 1), "nearest is limits.memoryMb");
  CHECK(refusal(std::string(1'000'000, 'x'), 1).size() < 300);
}

TEST_CASE("the CPU limit is the lesser of the timeout and 30 seconds unless it is named") {
  CHECK(requested({}).over({}).cpu_ms == 5000);
  CHECK(requested({{"timeoutMs", 99.5}}).over({}).cpu_ms == 100);
  CHECK(requested({{"timeoutMs", 60'000}}).over({}).cpu_ms == 30'000);
  CHECK(requested({{"timeoutMs", 60'000}, {"cpuMs", 45'000}}).over({}).cpu_ms == 45'000);
}

TEST_CASE("a request inherits only the limits that it leaves out") {
  RequestedLimits job = requested({{"timeoutMs", 10}, {"maxLogBytes", 0}});
  job.inherit(requested({{"timeoutMs", 20}, {"maxLogBytes", 5}, {"memoryMb", 64}}));
  CHECK(job.over({}) == Limits{.timeout_ms = 10, .cpu_ms = 10, .memory_mb = 64, .max_log_bytes = 0});
}

TEST_CASE("a log that fits exactly is whole, and one byte more is cut") {
  LogBudget exact(100);
  CHECK(exact.spend(60) == 60);
  CHECK(exact.spend(40) == 40);
  CHECK_FALSE(exact.exceeded());

  LogBudget over(100);
  CHECK(over.spend(60) == 60);
  CHECK(over.spend(41) == 40);
  CHECK(over.exceeded());
  CHECK(over.spend(1) == 0);
}

TEST_CASE("empty log entries use up the budget too") {
  LogBudget budget(100);
  for (int entry = 0; entry < 100; ++entry) budget.spend(0);
  CHECK(budget.exceeded());
}

TEST_CASE("each error code is found by its name, and is a 5xx exactly if it is a system error") {
  for (const ErrorKind& kind : error_kinds()) {
    CHECK(find_error_kind(kind.name) == &kind_of(kind.code));
    CHECK((kind.blame == Blame::System) == (kind.http_status >= 500));
  }
  CHECK(find_error_kind("timeout") == nullptr);
}

}  // namespace sandboxd::test
