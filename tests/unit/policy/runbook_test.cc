#include "base/os/files.h"
#include "policy/errors.h"
#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("the runbook gives a symptom, a cause and a fix for every error code") {
  const std::string runbook = must(read_file(RUNBOOK));
  for (const ErrorKind& kind : error_kinds()) {
    CAPTURE(kind.name);
    const std::size_t start = runbook.find(text("\n### `{}`\n", kind.name));
    REQUIRE_MESSAGE(start != std::string::npos, "add the code to docs/runbook.md");
    const std::string entry = runbook.substr(start, runbook.find("\n#", start + 1) - start);
    for (const char* part : {"**Symptom:** ", "**Cause:** ", "**Fix:** "}) CHECK(entry.contains(part));
    CHECK((start < runbook.find("\n## User errors\n")) == (kind.blame == Blame::System));
  }
}

}  // namespace sandboxd::test
