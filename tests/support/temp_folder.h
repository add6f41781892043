#pragma once

#include <string>
#include <string_view>

namespace sandboxd::test {

// A new folder that every user may read, removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

  // Makes the file and the folders above it, and returns its path.
  std::string write(std::string_view name, std::string_view content) const;
  std::string write_program(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

bool exists(const std::string& path);

}  // namespace sandboxd::test
