#include "tests/support/temp_folder.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>

#include "base/os/files.h"
#include "tests/support/checks.h"

namespace sandboxd::test {

// Not $TMPDIR, which may be too long for a socket's path or closed to other users.
TempFolder::TempFolder() : path_("/tmp/sandboxd-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr || ::chmod(path_.c_str(), 0755) != 0)
    must<void>(system_failure("cannot create", path_));
}

TempFolder::~TempFolder() {
  constexpr int kOpenFolders = 16;
  ::nftw(
      path_.c_str(), [](const char* path, const struct stat*, int, FTW*) { return std::remove(path); },
      kOpenFolders, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

std::string TempFolder::write(std::string_view name, std::string_view content) const {
  const std::string file = *this / name;
  must(make_folders(parent_folder(file), 0755));
  must(write_all(must(open_file(file, O_WRONLY | O_CREAT | O_TRUNC, 0644)).get(), content));
  return file;
}

std::string TempFolder::write_program(std::string_view name, std::string_view content) const {
  const std::string file = write(name, content);
  if (::chmod(file.c_str(), 0755) != 0) must<void>(system_failure("chmod", file));
  return file;
}

bool exists(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

}  // namespace sandboxd::test
