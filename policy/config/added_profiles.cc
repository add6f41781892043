#include "policy/config/added_profiles.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/os/files.h"
#include "base/strings.h"
#include "policy/config/settings.h"

namespace sandboxd {

bool is_profile_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  });
}

Result<AddedProfile> AddedProfile::read(const std::string& file) {
  const auto settings =
      read_file(file, kMiB).and_then([&](const std::string& toml) { return parse_settings(toml, file); });
  RETURN_IF_FAILED(settings);
  AddedProfile added;
  for (const Setting& setting : *settings) {
    if (setting.name == "folder") added.folder = setting.value;
    if (setting.name == "warmup") added.warmup = setting.value;
    for (const std::string_view item : split(setting.value, "\n")) {
      if (setting.name == "extends") added.extends.emplace_back(item);
      if (setting.name == "packages") added.packages.emplace_back(item);
      if (setting.name != "libraries") continue;
      const auto library = Library::parse(item);
      if (!library) return failure("{}: {}", setting.origin, library.error());
      added.libraries.push_back(*library);
    }
  }
  if (added.folder.empty() || added.folder.starts_with('.') || added.folder.contains('/'))
    return failure("{}: it names no folder beside it", file);
  return added;
}

void AddedProfile::add_to(Profile& profile, const std::string& location) const {
  for (const std::string& base : extends) {
    if (!std::ranges::contains(profile.extends, base)) profile.extends.push_back(base);
  }
  for (const auto& [name, path] : libraries)
    profile.libraries.push_back({name, text("{}/{}", location, path)});
  if (profile.warmup.empty() && !warmup.empty()) profile.warmup = text("{}/{}", location, warmup);
}

std::string profile_store_in(const std::string& state_dir) {
  std::error_code no_current_folder;
  return std::filesystem::absolute(state_dir + "/profiles-v1", no_current_folder).lexically_normal();
}

Result<std::map<std::string, AddedProfile>> read_added_profiles(const std::string& store) {
  std::map<std::string, AddedProfile> profiles;
  const auto files = list_folder(store);
  if (!files) {
    if (errno == ENOENT || errno == ENOTDIR || errno == EACCES) return profiles;
    return std::unexpected(files.error());
  }
  for (const std::string& file : *files) {
    const std::string name = file.substr(0, file.rfind('.'));
    if (!file.ends_with(".toml") || !is_profile_name(name)) continue;
    auto added = AddedProfile::read(text("{}/{}", store, file));
    if (!added) return failure("{}; delete that file, and add the profile again", added.error());
    profiles.emplace(name, std::move(*added));
  }
  return profiles;
}

Result<> include_added_profiles(Profiles& profiles, const std::string& state_dir) {
  const std::string store = profile_store_in(state_dir);
  const auto found = read_added_profiles(store);
  RETURN_IF_FAILED(found);
  for (const auto& [name, added] : *found) added.add_to(profiles[name], text("{}/{}", store, added.folder));
  return {};
}

bool is_as_built_in(const Profiles& profiles, std::string_view name) {
  static const Profiles built_in = builtin_profiles(parent_folder(program_folder()) + "/share/sandboxd");
  const auto original = built_in.find(name);
  if (original == built_in.end()) return false;
  const Profile& profile = profiles.find(name)->second;
  return profile.libraries == original->second.libraries && profile.warmup == original->second.warmup &&
         profile.extends == original->second.extends;
}

}  // namespace sandboxd
