#include "supervisor/workspace/disk/attributes.h"

#include <cmath>

#include "tests/unit/workspace/scratch.h"

namespace sandboxd::test {
namespace {

std::string mode_after(Scratch& scratch, const std::string& path, mode_t before, mode_t asked) {
  const std::string whole = scratch.disk / ("in/" + path);
  REQUIRE(::chmod(whole.c_str(), before) == 0);
  REQUIRE(code_of(change_mode(scratch.folder, path, asked)) == "ok");
  FileStatus status{};
  ::stat(whole.c_str(), &status);
  return text("{:o}", status.st_mode & ALLPERMS);
}

}  // namespace

TEST_CASE("chmod sets no set-id bit, and never shuts the daemon out of a folder") {
  Scratch scratch;
  scratch.disk.write("in/d/f", "");
  CHECK(mode_after(scratch, "d/f", 0600, 06751) == "751");
  CHECK(mode_after(scratch, "d", 0700, 0) == "700");
}

TEST_CASE("in a persistent workspace chmod changes only who of a file's readers may execute it") {
  Scratch scratch({.name = "persistent"});
  scratch.disk.write("in/d/f", "");
  CHECK(mode_after(scratch, "d/f", 0640, 0777) == "750");
  CHECK(mode_after(scratch, "d/f", 04644, 04755) == "755");
  CHECK(mode_after(scratch, "d/f", 0755, 0) == "644");
  CHECK(mode_after(scratch, "d", 0750, 0777) == "750");
}

TEST_CASE("modes, times and real paths stay inside the workspace, and a read-only one keeps its own") {
  Scratch scratch;
  scratch.disk.write("in/d/f", "");
  scratch.link("../out/secret", "leak");
  scratch.link("d", "near");
  CHECK(code_of(change_mode(scratch.folder, "leak", 0777)) == "EACCES");
  CHECK(code_of(change_times(scratch.folder, "leak", {})) == "EACCES");
  CHECK(code_of(resolve_path(scratch.folder, "leak")) == "EACCES");
  CHECK(resolve_path(scratch.folder, "./near//f") == "/d/f");
  CHECK(resolve_path(scratch.folder, "near/..") == "/");
  CHECK(list_names(scratch.folder, ".") == "dd/sleak/snear/");
  CHECK(code_of(change_times(scratch.folder, "d", {NAN, 1e300})) == "EINVAL");

  const Folder locked(scratch.make_root(), {.is_writable = false}, scratch.ledger);
  CHECK(code_of(change_mode(locked, "d/f", 0700)) == "EROFS");
  CHECK(code_of(change_times(locked, "d/f", {})) == "EROFS");
}

}  // namespace sandboxd::test
