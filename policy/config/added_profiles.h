#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "policy/profiles.h"

// The profiles that `sandboxctl profile add` has made. Their store holds NAME.toml for each, and the folder
// that this names.
namespace sandboxd {

struct AddedProfile {
  // Within the store. A change makes a new folder, so that no template reads a mixture of two.
  std::string folder;
  std::vector<std::string> extends;
  // These paths start at `folder`.
  std::vector<Library> libraries;
  std::string warmup;
  // NAME@VERSION, for people.
  std::vector<std::string> packages;

  static Result<AddedProfile> read(const std::string& file);

  // Adds it to what the configuration says of the profile. `location` is the whole path of `folder`.
  void add_to(Profile& profile, const std::string& location) const;
};

bool is_profile_name(std::string_view name);

// The store's absolute path, whose last part has the version of its format.
std::string profile_store_in(const std::string& state_dir);

// Empty for a store that is missing, or closed to this user.
Result<std::map<std::string, AddedProfile>> read_added_profiles(const std::string& store);

Result<> include_added_profiles(Profiles& profiles, const std::string& state_dir);

// Whether the profile loads exactly what a built-in one of its name does.
bool is_as_built_in(const Profiles& profiles, std::string_view name);

}  // namespace sandboxd
