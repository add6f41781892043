#include "supervisor/workspace/disk/file_error.h"

#include <system_error>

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

std::unexpected<FileError> file_failure(int number, std::string detail) {
  return std::unexpected(FileError{number, code_for(number), std::move(detail)});
}

FileResult<> checked(long returned) {
  if (returned < 0) return file_failure();
  return {};
}

}  // namespace sandboxd
