#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

#include "base/os/descriptor.h"
#include "base/result.h"

namespace sandboxd::cli {

// A file that is being edited. Others who edit it this way wait their turn.
class LockedFile {
 public:
  // Follows symbolic links, which then stay as they are.
  static Result<LockedFile> open(const std::string& path);

  // As it was when opened.
  const std::string& content() const { return content_; }

  // All at once or not at all, with the same owner, mode and extended attributes (ACL, security label).
  Result<> replace(std::string_view content) const;

 private:
  Result<> fill(int copy, std::string_view content) const;

  std::string path_;
  // The lock is on the folder, since the file itself is replaced.
  Descriptor folder_;
  Descriptor original_;
  struct stat status_{};
  std::string content_;
};

// With its links resolved; as given if there is no such file.
std::string real_path(const std::string& path);

}  // namespace sandboxd::cli
