#include "supervisor/jobs/job_log.h"

#include <algorithm>

#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("a log entry is the same whether it comes whole or in slices, wherever the limit cuts it") {
  const std::string kind = "k€\n";
  const std::string message = "a\x01é\"😀\xff€z";
  const std::string entry = kind + message;
  for (std::int64_t limit = 0; limit <= std::ssize(entry); ++limit) {
    JobLog whole(limit);
    JobLog sliced(limit);
    for (std::size_t arrived = 1; arrived < entry.size(); ++arrived)
      sliced.prepare(kind.substr(0, arrived),
                     message.substr(0, std::max(arrived, kind.size()) - kind.size()));
    whole.add(EntryLevel::Status, kind, message);
    sliced.add(EntryLevel::Status, kind, message);
    CHECK(sliced.take_entries().str() == whole.take_entries().str());
  }
}

TEST_CASE("an entry that never came whole leaves no trace") {
  JobLog log(100);
  log.add(EntryLevel::Log, "", "first\n");
  log.prepare("", "unfinished");
  log.warn("last");
  CHECK(log.take_entries().str() ==
        R"({"level":"log","message":"first\n"},{"level":"warn","message":"last"})");
}

TEST_CASE("a large text is passed on without a copy") {
  const SharedText large(std::string(kMiB, 'x'));
  const SplitText outer("[", SplitText("\"", large, "\""), "]");
  CHECK(outer.size() == kMiB + 4);
  CHECK(outer.pieces().at(1).view().data() == static_cast<const void*>(large.view().data()));
  CHECK(outer.str().ends_with("x\"]"));
}

}  // namespace sandboxd::test
