#pragma once

#include <map>

#include "ipc/json/text.h"

namespace sandboxd::cli {

// An object's members as they were written, so that what passes through is never rebuilt. One that is missing
// reads as empty.
using JsonMembers = std::map<std::string, std::string_view>;

// Takes checked JSON. Any other kind of value has no members.
inline JsonMembers json_member_map(std::string_view json) {
  const auto members = json_members(json);
  if (!members) return {};
  return {members->begin(), members->end()};
}

}  // namespace sandboxd::cli
