#pragma once

#include <string>
#include <string_view>

#include "policy/config/keys.h"
#include "policy/config/settings.h"

namespace sandboxd::cli {

// `toml_text`, which must be valid, with `setting` in it and every other byte as it was. `entry` is the part
// of the name that stands for a `*`; it is one key, even if it holds dots.
//
// Each way to write the setting is tried in turn, the tidiest first, and one is taken only if the parser then
// reads the same settings as before but for this one.
Result<std::string> with_setting(std::string_view toml_text, const Setting& setting, ValueType type,
                                 const std::string& entry = {});

}  // namespace sandboxd::cli
