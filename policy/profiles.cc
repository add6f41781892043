#include "policy/profiles.h"

#include <algorithm>

#include "base/strings.h"

namespace sandboxd {
namespace {

// `path` leads from the profile that was asked for to the one that names this one.
Result<> add_contents(const Profiles& profiles, std::string_view name, std::vector<std::string_view> path,
                      ProfileContents& contents) {
  const auto found = profiles.find(name);
  if (found == profiles.end()) return failure("there is no profile \"{}\"", printable(name));
  if (std::ranges::contains(path, name)) return failure("\"{}\" extends itself", name);
  path.push_back(name);
  const Profile& profile = found->second;
  for (const std::string& base : profile.extends)
    RETURN_IF_FAILED(add_contents(profiles, base, path, contents));

  if (profile.language != kJavascript) {
    if (contents.language != kJavascript && contents.language != profile.language)
      return failure("a profile runs one language, not {} and {}", contents.language, profile.language);
    contents.language = profile.language;
  }
  for (const Library& library : profile.libraries) {
    if (std::ranges::contains(contents.libraries, library)) continue;
    if (std::ranges::contains(contents.libraries, library.name, &Library::name))
      return failure("two libraries are named \"{}\"", printable(library.name));
    contents.libraries.push_back(library);
  }
  if (!profile.warmup.empty() && !std::ranges::contains(contents.warmups, profile.warmup))
    contents.warmups.push_back(profile.warmup);
  return {};
}

}  // namespace

Result<Library> Library::parse(std::string_view written) {
  const auto equals = written.find('=');
  const bool is_named =
      equals != std::string_view::npos && !written.starts_with('/') && !written.starts_with('.');
  const std::string_view path = trim(is_named ? written.substr(equals + 1) : written);
  std::string_view name = is_named ? trim(written.substr(0, equals)) : path.substr(path.rfind('/') + 1);
  if (!is_named && (name.ends_with(".js") || name.ends_with(".cjs"))) name = name.substr(0, name.rfind('.'));
  if (name.empty() || name.contains('=') || path.empty() || written.contains('\0')) {
    return failure("\"{}\" is not PATH or NAME=PATH", printable(written));
  }
  return Library{std::string(name), std::string(path)};
}

Result<ProfileContents> contents_of(const Profiles& profiles, std::string_view name) {
  ProfileContents contents;
  RETURN_IF_FAILED(add_contents(profiles, name, {}, contents));
  return contents;
}

std::string_view language_of(const Profiles& profiles, std::string_view name) {
  const auto found = profiles.find(name);
  if (found == profiles.end()) return kJavascript;
  for (const std::string& base : found->second.extends) {
    if (const std::string_view language = language_of(profiles, base); language != kJavascript)
      return language;
  }
  return found->second.language;
}

Result<std::string> choose_profile(const Profiles& profiles, std::string_view profile,
                                   std::string_view language, std::string_view fallback) {
  const std::string_view named = profile.empty() ? fallback : profile;
  const std::string_view wanted = language == "typescript" ? kJavascript : language;
  const std::string_view offered = language_of(profiles, named);
  // An unknown profile is reported later, with the list of those that there are.
  if (wanted.empty() || wanted == offered || !profiles.contains(named)) return std::string(named);
  if (!profile.empty()) return failure("the profile \"{}\" runs {}, not {}", profile, offered, language);
  return std::string(wanted == kJavascript ? kDefaultProfile : wanted);
}

}  // namespace sandboxd
