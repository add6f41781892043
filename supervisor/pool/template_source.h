#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/accounts.h"
#include "policy/config/config.h"

namespace sandboxd {

// All that a template is made from. Two that are equal load the same code.
struct TemplateSource {
  // The program and its arguments.
  std::vector<std::string> command;
  // For each file: its inode, its size, and when its content or permissions last changed.
  std::vector<std::array<std::int64_t, 4>> stamps;

  // With the files as they are now. The configuration must have the profile.
  static TemplateSource of(const Config& config, const Account& account, std::string_view profile);
  bool operator==(const TemplateSource&) const = default;
};

// What is wrong with the first of the profile's files that cannot be read, if there is one.
std::optional<std::string> find_unreadable_file(const Config& config, std::string_view profile);

}  // namespace sandboxd
