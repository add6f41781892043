#pragma once

#include <cerrno>
#include <expected>
#include <string>

#include "policy/errors.h"

namespace sandboxd {

// Why a file operation failed. A script is told the errno, as in Node, and a client the code.
struct FileError {
  int number;
  ErrorCode code;
  // A sentence, where the errno alone would not say what to do.
  std::string detail;

  // The detail, or else what the errno means.
  std::string reason() const;
  // The same, with a reason such as `Cannot read "a.txt": Is a directory.`
  FileError about(std::string_view verb, std::string_view path) const;
};

template <typename T = void>
using FileResult = std::expected<T, FileError>;

// With the code that goes with the errno.
std::unexpected<FileError> file_failure(int number = errno, std::string detail = {});

// For a call that returns a negative number and sets errno when it fails.
FileResult<> checked(long returned);

template <typename T>
bool failed_with(const FileResult<T>& result, int number) {
  return !result && result.error().number == number;
}

}  // namespace sandboxd
