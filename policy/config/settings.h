#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace sandboxd {

// One key and its value as a person wrote them, not yet checked.
struct Setting {
  std::string name;
  // A list has one item a line.
  std::string value;
  bool is_list = false;
  // Where it was written, for messages: "sandboxd.toml:12" or "--set".
  std::string origin;
};

// The settings of a TOML text, in the order of its lines. `file_name` is for messages.
Result<std::vector<Setting>> parse_settings(std::string_view toml_text, const std::string& file_name);

// From KEY=VALUE, where VALUE is TOML or else plain text.
Result<Setting> parse_assignment(std::string_view assignment);

}  // namespace sandboxd
