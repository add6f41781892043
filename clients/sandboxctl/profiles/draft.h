#pragma once

#include <span>
#include <string>

#include "clients/sandboxctl/options/exit_status.h"
#include "policy/config/added_profiles.h"

namespace sandboxd::cli {

// A profile that is being made or changed, in a temporary folder that ends with this.
class ProfileDraft {
 public:
  ProfileDraft(std::string name, AddedProfile start) : profile(std::move(start)), name_(std::move(name)) {}
  ProfileDraft(const ProfileDraft&) = delete;
  ~ProfileDraft();

  // Call it first.
  Result<> make_folder();
  const std::string& folder() const { return folder_; }

  // `action` is "add" or "remove". worker/profiles/bundler/ does the work.
  Attempt<> change_npm_packages(const std::string& action, std::span<const std::string> packages);
  // It takes the place of any other version.
  Attempt<> add_wheel(const std::string& path);
  // By the name of its package. False if there is none.
  bool remove_wheel(std::string_view package);
  Attempt<> set_warmup(const std::string& path);

  AddedProfile profile;

 private:
  Attempt<> copy_in(const std::string& path, const std::string& file) const;

  std::string name_;
  std::string folder_;
};

}  // namespace sandboxd::cli
