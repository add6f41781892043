#include "policy/confinement/rlimits.h"

#include <sys/resource.h>

#include <algorithm>
#include <cerrno>

#include "base/units.h"

namespace sandboxd {
namespace {

using Resource = decltype(RLIMIT_CPU);

// A limit that was inherited and is lower already stays.
Result<> lower(Resource resource, const char* name, std::int64_t value) {
  rlimit limit{static_cast<rlim_t>(value), static_cast<rlim_t>(value)};
  if (::setrlimit(resource, &limit) == 0) return {};
  if (errno == EPERM && ::getrlimit(resource, &limit) == 0 && limit.rlim_max < static_cast<rlim_t>(value))
    return {};
  return system_failure("cannot set", name);
}

}  // namespace

Result<> limit_template() {
  RETURN_IF_FAILED(lower(RLIMIT_CORE, "RLIMIT_CORE", 0));
  RETURN_IF_FAILED(lower(RLIMIT_FSIZE, "RLIMIT_FSIZE", 0));
  RETURN_IF_FAILED(lower(RLIMIT_MEMLOCK, "RLIMIT_MEMLOCK", 0));
  RETURN_IF_FAILED(lower(RLIMIT_MSGQUEUE, "RLIMIT_MSGQUEUE", 0));
  return lower(RLIMIT_STACK, "RLIMIT_STACK", kStackBytes);
}

Result<> limit_worker() {
  // Not zero, because ppoll refuses to watch more descriptors than the limit.
  RETURN_IF_FAILED(lower(RLIMIT_NOFILE, "RLIMIT_NOFILE", 1));
  return lower(RLIMIT_NPROC, "RLIMIT_NPROC", 0);
}

Result<> limit_data(std::int64_t bytes) {
  return lower(RLIMIT_DATA, "RLIMIT_DATA", bytes);
}

Result<> limit_cpu(std::int64_t milliseconds) {
  constexpr std::int64_t kSlackSeconds = 2;
  return lower(RLIMIT_CPU, "RLIMIT_CPU", milliseconds / kSecondMs + kSlackSeconds);
}

}  // namespace sandboxd
