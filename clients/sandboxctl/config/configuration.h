#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clients/sandboxctl/daemon/connection.h"
#include "clients/sandboxctl/options/command.h"
#include "policy/config/settings.h"

namespace sandboxd::cli {

// A configuration, in force in a daemon or only in a file.
struct Configuration {
  // Empty for a daemon that has none.
  std::string file;
  std::vector<std::pair<std::string, std::string>> values;
  // From the daemon's command line. They win over the file.
  std::vector<Setting> overrides;
  // Where `profile add` keeps its profiles.
  std::string profile_store;

  // The daemon's, or that of `file`, of which only the name is read. `daemon` is set only to one whose
  // configuration it is.
  static Attempt<Configuration> find(const CommonOptions& common, const std::optional<std::string>& file,
                                     std::optional<Connection>& daemon);

  static Attempt<Configuration> of_daemon(Connection& daemon);

  // As a daemon on this host would read it. A bad file is a user error.
  static Attempt<Configuration> of_file(const std::string& file);

  // Whether a daemon on this host could start from `file` and `overrides`.
  Attempt<> check_file() const;

  bool is_overridden(std::string_view key) const;
};

// The daemon's answer to `reload`. It is a fault only if the old configuration stays: a profile that was
// broken before is a warning.
Attempt<std::string> reload_after_change(Connection& daemon);

// `content`, which is that of `target.file`, with `changes` made; an error unless the result is valid.
Attempt<std::string> change_settings(std::string content, const Configuration& target,
                                     const std::vector<Setting>& changes);

// The same without `names`, each a key or a table. A key that the daemon does not know can be removed too.
Attempt<std::string> remove_settings(std::string content, const Configuration& target,
                                     const std::vector<std::string>& names);

}  // namespace sandboxd::cli
