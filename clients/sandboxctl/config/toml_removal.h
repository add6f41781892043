#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace sandboxd::cli {

// Whether the setting `name` is that key, or lies in that table.
bool is_within(std::string_view name, std::string_view key_or_table);

// `toml_text`, which must be valid, without that key or table. Comments stay, but for those inside a list.
Result<std::string> without_settings(std::string toml_text, std::string_view key_or_table);

}  // namespace sandboxd::cli
