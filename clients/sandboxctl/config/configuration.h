#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clients/sandboxctl/daemon/connection.h"
#include "policy/config/settings.h"

namespace sandboxd::cli {

// A configuration, in force in a daemon or only in a file.
struct Configuration {
  // Empty for a daemon that has none.
  std::string file;
  std::vector<std::pair<std::string, std::string>> values;
  // From the daemon's command line. They win over the file.
  std::vector<Setting> overrides;

  static Attempt<Configuration> of_daemon(Connection& daemon);

  // As a daemon on this host would read it. A bad file is a user error.
  static Attempt<Configuration> of_file(const std::string& file);

  // Whether a daemon on this host could start from `file` and `overrides`.
  Attempt<> check_file() const;

  bool is_overridden(std::string_view key) const;
};

// `content`, which is that of `target.file`, with `changes` made; an error unless the result is valid.
Attempt<std::string> change_settings(std::string content, const Configuration& target,
                                     const std::vector<Setting>& changes);

}  // namespace sandboxd::cli
