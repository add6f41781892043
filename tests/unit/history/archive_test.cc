#include "supervisor/records/history/archive.h"

#include "base/os/files.h"
#include "tests/support/checks.h"
#include "tests/support/temp_folder.h"

namespace sandboxd::test {

using history::Archive;

TEST_CASE("while the history cannot be written, only the newest entries wait, each for its own user") {
  const TempFolder folder;
  Archive archive(folder.write("state", "a file in the folder's place"));
  for (std::size_t number = 0; number < Archive::kMostUnwritten + 3; ++number)
    archive.add({.job_id = std::to_string(number), .caller = std::to_string(number % 2)});
  archive.write({});
  CHECK_CONTAINS(archive.health().trouble, "cannot be written");
  CHECK(archive.take_lost_count() == 3);

  std::vector<std::string> seen;
  CHECK_FALSE(archive.scan({.caller = "1"},
                           [&](const history::Entry& entry) { return seen.push_back(entry.job_id), true; }));
  REQUIRE(seen.size() == Archive::kMostUnwritten / 2);
  CHECK(seen.back() == "3");
}

TEST_CASE("damaged histories do not pile up without end, and none is overwritten") {
  const TempFolder folder;
  Archive archive(folder.path());
  for (int round = 1; round <= 10; ++round) {
    folder.write("history.db", repeated(std::to_string(round), 2000));
    archive.write({});
    CHECK(archive.health().trouble.empty() == (round < 10));
  }
  CHECK(must(list_folder(folder.path())).size() == 10);
  CHECK(must(read_file(folder / "history.db.damaged-1")).starts_with("111"));
}

}  // namespace sandboxd::test
