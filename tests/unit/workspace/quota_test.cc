#include <random>

#include "tests/unit/workspace/scratch.h"

namespace sandboxd::test {

TEST_CASE("a workspace's ledger agrees with its folder after any operations, and never passes the quota") {
  Scratch scratch({.quota = {.max_bytes = 40, .max_files = 8}});
  Folder& folder = scratch.folder;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto any_path = [&] {
    constexpr std::array kSteps{"a", "b", "c", "a", "b", "..", "."};
    std::string path = kSteps.at(random() % 3);
    while (random() % 2 == 0) path += text("/{}", kSteps.at(random() % kSteps.size()));
    return path;
  };
  int refusals = 0;
  for (int round = 0; round < 4000; ++round) {
    const std::string path = any_path();
    const std::string content(random() % 20, 'x');
    const auto how = static_cast<IfPresent>(random() % 3);
    std::string code;
    switch (random() % 6) {
      case 0: code = scratch.write(path, content, how); break;
      case 1: code = code_of(write_with_folders(folder, path, content, how)); break;
      case 2: code = code_of(copy_content(folder, any_path(), path, IfPresent::Replace)); break;
      case 3: code = code_of(make_missing_folders(folder, path)); break;
      case 4: code = code_of(move_entry(folder, any_path(), path)); break;
      default: code = code_of(remove_entry(folder, path, static_cast<Removal>(random() % 3)));
    }
    refusals += code == "EDQUOT" ? 1 : 0;
    const Tally real = measure_tree(folder.root(), ".").content;
    REQUIRE(real.bytes == scratch.ledger.used.bytes);
    REQUIRE(real.entries == scratch.ledger.used.entries);
    REQUIRE((real.bytes <= 40 && real.entries <= 8));
  }
  CHECK(refusals > 0);
}

TEST_CASE("a persistent workspace counts what others put there, and can shrink when it is over its quota") {
  Scratch scratch({.quota = {.max_bytes = 10}, .name = "persistent"});
  const std::string theirs = scratch.disk.write("in/d/theirs", repeated("x", 20));
  CHECK(scratch.write("a", "x") == "EDQUOT");
  CHECK(scratch.write("d/theirs", repeated("x", 15)) == "ok");
  ::unlink(theirs.c_str());
  CHECK(scratch.write("a", repeated("x", 10)) == "ok");
}

TEST_CASE("neither making nor moving folders passes the deepest level") {
  Scratch scratch;
  Folder& folder = scratch.folder;
  CHECK(code_of(make_missing_folders(folder, repeated("a/", kDeepestEntry + 1))) == "ENAMETOOLONG");
  CHECK(list_entries(folder, ".") == "[]");
  const std::string deepest = repeated("a/", kDeepestEntry);
  CHECK(make_missing_folders(folder, deepest) == "a");
  CHECK(code_of(make_folder(folder, deepest + "b")) == "ENAMETOOLONG");
  CHECK(scratch.write(deepest + "b", "") == "ENAMETOOLONG");
  CHECK(code_of(make_folder(folder, "b")) == "ok");
  CHECK(code_of(move_entry(folder, "a", "b/a")) == "ENAMETOOLONG");
  CHECK(code_of(move_entry(folder, "a/a", "b/a")) == "ok");
}

}  // namespace sandboxd::test
