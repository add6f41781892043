#include <algorithm>

#include "base/strings.h"
#include "tests/support/host.h"
#include "tests/support/sessions.h"

namespace sandboxd::test {
namespace {

// Between them these reach libm, ICU, and Abseil's clock and condition variables.
constexpr const char* kUseRareLibraries = R"([
  Math.pow(2, 0.5).toFixed(3),
  new Intl.NumberFormat("de").format(1234.5),
  "b".localeCompare("a"),
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1),
])";
constexpr const char* kTheirValue = R"(["1.414", "1.234,5", 1, "timed-out"])";

std::ptrdiff_t count_mappings(pid_t pid, std::string_view access) {
  const std::string listing = proc_file(pid, "maps");
  return std::ranges::count_if(split(listing, "\n"),
                               [&](std::string_view line) { return line.contains(access); });
}

}  // namespace

TEST_CASE("a library that forks leave out is there for the job that needs it") {
  const Daemon daemon;
  check_outcome(daemon.execute({kUseRareLibraries}), {.value = kTheirValue});
}

TEST_CASE("code that comes back to a worker cannot be written to") {
  SKIP_UNLESS(is_root(), "only root may look into a worker");
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({"0"}, {.value = "0"});
  const pid_t worker = daemon.await_workers("idle", 1).front();
  const auto code_before = count_mappings(worker, " r-xp ");
  session.check({kUseRareLibraries}, {.value = kTheirValue});
  CHECK(count_mappings(worker, " r-xp ") > code_before);
  // V8's own code range.
  CHECK(count_mappings(worker, " rwxp ") <= 1);
}

}  // namespace sandboxd::test
