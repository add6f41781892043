#include "supervisor/workspace/disk/file_error.h"

#include <system_error>

#include "base/result.h"
#include "base/strings.h"
#include "ipc/file_frames.h"

namespace sandboxd {
namespace {

ErrorCode code_for(int number) {
  switch (number) {
    case ENOENT:
    case ENOTDIR: return ErrorCode::NotFound;
    case EACCES:
    case EBUSY:
    case EEXIST:
    case EINVAL:
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTEMPTY:
    case EPERM:
    case EROFS:
    case ETXTBSY: return ErrorCode::Forbidden;
    case EDQUOT: return ErrorCode::QuotaExceeded;
    default: return ErrorCode::Internal;
  }
}

}  // namespace

std::string FileError::reason() const {
  return detail.empty() ? std::generic_category().message(number) + '.' : detail;
}

FileError FileError::about(std::string_view verb, std::string_view path) const {
  return {number, code, text("Cannot {} \"{}\": {}", verb, utf8_prefix(path, kLongestFilePath), reason())};
}

std::unexpected<FileError> file_failure(int number, std::string detail) {
  return std::unexpected(FileError{number, code_for(number), std::move(detail)});
}

FileResult<> checked(long returned) {
  if (returned < 0) return file_failure();
  return {};
}

}  // namespace sandboxd
