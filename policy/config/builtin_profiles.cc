#include "policy/config/profiles.h"

namespace sandboxd {

Profiles builtin_profiles(const std::string& /*share_folder*/) {
  return {{std::string(kDefaultProfile), {}}};
}

}  // namespace sandboxd
