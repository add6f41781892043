#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "policy/cgroup/host_resources.h"
#include "policy/config/config.h"
#include "policy/config/settings.h"

namespace sandboxd {

// Where a daemon's settings come from. Overrides win over the file.
struct ConfigSource {
  // Empty for none.
  std::string file;
  std::vector<Setting> overrides;
};

// Checks `settings`, later ones winning, and derives what they leave out from `host`. The error starts with
// the origin of the setting at fault.
Result<Config> make_config(const std::vector<Setting>& settings, const HostResources& host);

// As load_config, for a file that would hold the settings `in_file`.
Result<Config> make_config(std::vector<Setting> in_file, const ConfigSource& source,
                           const HostResources& host);

Result<Config> load_config(const ConfigSource& source, const HostResources& host);

}  // namespace sandboxd
