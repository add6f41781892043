#pragma once

#include <optional>
#include <string>

#include "base/os/descriptor.h"
#include "policy/config/added_profiles.h"

namespace sandboxd::cli {

// Edits the store of added profiles. Others who do so wait their turn.
//
// It lies in the daemon's state folder. Root works there as that folder's owner, so that the daemon can read
// the files, and so that no link which the daemon left can lead root elsewhere.
class ProfileStore {
 public:
  static Result<ProfileStore> open(const std::string& path);

  Result<std::optional<AddedProfile>> read(const std::string& name) const;
  // All at once. Nothing removes the profile.
  Result<> write(const std::string& name, const std::optional<AddedProfile>& profile) const;

  // These copy the regular files at the top of a folder. `copy_in` gives the name of a new one.
  Result<> copy_out(const std::string& folder, const std::string& to) const;
  Result<std::string> copy_in(const std::string& name, const std::string& from) const;
  // Removes the profile's folders, but for the one that it now names.
  void sweep(const std::string& name) const;

 private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace sandboxd::cli
