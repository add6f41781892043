#pragma once

#include <fcntl.h>

#include <cstring>

#include "base/os/files.h"
#include "supervisor/workspace/disk/arranging.h"
#include "supervisor/workspace/disk/reading.h"
#include "supervisor/workspace/disk/writing.h"
#include "tests/support/checks.h"
#include "tests/support/temp_folder.h"

namespace sandboxd::test {

// The name of the errno, or "ok".
template <typename T>
std::string code_of(const FileResult<T>& result) {
  return result ? "ok" : ::strerrorname_np(result.error().number);
}

// A workspace in `disk / "in"`, beside a file `disk / "out/secret"` that must stay out of its reach.
struct Scratch {
  explicit Scratch(FolderRules rules = {}) : folder(make_root(), std::move(rules), ledger) {}

  std::string write(const std::string& path, std::string_view content, IfPresent how = IfPresent::Replace) {
    return code_of(write_content(folder, path, content, how));
  }
  FileResult<std::string> read(const std::string& path) const { return read_content(folder, path, 0, {}); }
  void link(const std::string& target, const std::string& name) const {
    REQUIRE(::symlink(target.c_str(), (disk / ("in/" + name)).c_str()) == 0);
  }
  void check_outside_is_untouched() const {
    CHECK(read_file(disk / "out/secret") == "secret");
    CHECK(must(list_folder(disk / "out")).size() == 1);
    CHECK(must(list_folder(disk.path())).size() == 2);
  }

  Descriptor make_root() const {
    disk.write("out/secret", "secret");
    must(make_folders(disk / "in", 0700));
    return must(open_file(disk / "in", O_PATH));
  }

  TempFolder disk;
  Ledger ledger;
  Folder folder;
};

}  // namespace sandboxd::test
