#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "policy/limits.h"

namespace sandboxd {

constexpr std::string_view kDefaultProfile = "default";

inline std::string_view profile_or_default(std::string_view name) {
  return name.empty() ? kDefaultProfile : name;
}

// It stands for TypeScript too. Each other language has a built-in profile of its name.
constexpr std::string_view kJavascript = "javascript";
constexpr std::string_view kPython = "python";
constexpr std::string_view kShell = "shell";

// A file that a template loads, and the name under which scripts import it.
struct Library {
  std::string name;
  std::string path;

  // From "NAME=PATH", or from a path, which is named after its file less any ".js" or ".cjs".
  static Result<Library> parse(std::string_view written);
  std::string format() const { return name + '=' + path; }
  bool operator==(const Library&) const = default;
};

struct Profile {
  // Negative where it is not set: the profile then starts on first use, and keeps kWarmOnceUsed from then on.
  std::int64_t warm = -1;
  static constexpr std::int64_t kWarmOnceUsed = 2;

  // The defaults of its jobs, in place of the general ones.
  RequestedLimits limits;
  std::vector<Library> libraries;
  // A script that exercises the libraries before any fork; empty for none.
  std::string warmup;
  // Profiles whose libraries and warm-ups it has too.
  std::vector<std::string> extends;
  // Only a built-in profile sets it. Others have it by `extends`.
  std::string_view language = kJavascript;
};

using Profiles = std::map<std::string, Profile, std::less<>>;

// What a template loads: the files of a profile, after those of the profiles that it extends.
struct ProfileContents {
  std::vector<Library> libraries;
  std::vector<std::string> warmups;
  std::string_view language = kJavascript;
};

// Fails for an unknown or circular `extends`, for two languages, and for two libraries of one name.
Result<ProfileContents> contents_of(const Profiles& profiles, std::string_view name);

// For profiles that contents_of accepts. JavaScript for an unknown name.
std::string_view language_of(const Profiles& profiles, std::string_view name);

// The profile for a request, whose `profile` and `language` may be empty. `fallback` is its session's
// profile, and serves unless it runs another language.
Result<std::string> choose_profile(const Profiles& profiles, std::string_view profile,
                                   std::string_view language, std::string_view fallback = kDefaultProfile);

// The profiles that every daemon has, whose files lie beneath `share_folder`.
Profiles builtin_profiles(const std::string& share_folder);

}  // namespace sandboxd
