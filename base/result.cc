#include "base/result.h"

#include <cerrno>
#include <cstring>

#include <fmt/format.h>

namespace sandboxd {

std::string vformat(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::unexpected<std::string> system_failure(std::string_view step, std::string_view subject) {
  const char* reason = std::strerror(errno);
  return failure("{}{}{}: {}", step, subject.empty() ? "" : " ", subject, reason);
}

}  // namespace sandboxd
