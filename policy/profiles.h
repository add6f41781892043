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

// A file that a template loads, and the name under which scripts import it.
struct Library {
  std::string name;
  std::string path;

  // From "NAME=PATH", or from a path, which is named after its file less any ".js" or ".cjs".
  static Result<Library> parse(std::string_view written);
  std::string format() const { return name + '=' + path; }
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
};

using Profiles = std::map<std::string, Profile, std::less<>>;

// The profiles that every daemon has, whose files lie beneath `share_folder`.
Profiles builtin_profiles(const std::string& share_folder);

}  // namespace sandboxd
