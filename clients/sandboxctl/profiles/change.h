#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clients/sandboxctl/config/configuration.h"
#include "policy/config/added_profiles.h"

namespace sandboxd::cli {

// What `profile add` or `profile remove` asks for. To remove no package is to remove the profile.
struct ProfileChange {
  std::string name;
  bool adds = true;
  std::vector<std::string> packages;
  std::vector<std::string> extends;
  std::optional<std::string> warmup;
};

// Builds the profile, tries it, stores it, and has the daemon reload; `daemon` is null if there is none.
// After a fault the profile is as it was. Gives what is now stored.
Attempt<std::optional<AddedProfile>> change_profile(const ProfileChange& change, const Configuration& target,
                                                    Connection* daemon);

}  // namespace sandboxd::cli
