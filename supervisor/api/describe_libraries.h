#pragma once

#include <string>
#include <string_view>

#include "policy/profiles.h"

namespace sandboxd {

// The part of `describe`'s prompt that shows how to call a profile's libraries. Empty if it has none.
std::string describe_libraries(const Profiles& profiles, std::string_view profile);

}  // namespace sandboxd
