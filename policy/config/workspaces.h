#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/units.h"

namespace sandboxd {

struct WorkspaceQuota {
  std::int64_t max_bytes = 256 * kMiB;
  // Folders count too.
  std::int64_t max_files = 10'000;
};

// A folder that the operator offers to sessions by name.
struct PersistentWorkspace {
  std::string path;
  bool is_writable = false;
  // By name or number, as written.
  std::vector<std::string> users;
  // load_config looks `users` up, and fills in the quotas that were left out.
  std::set<std::string> callers;
  WorkspaceQuota quota;
};

}  // namespace sandboxd
