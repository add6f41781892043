#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "clients/sandboxctl/config/toml_outline.h"
#include "policy/config/keys.h"

// How keys and values are spelt in TOML.
namespace sandboxd::cli {

using SettingValues = std::map<std::string, std::string>;

// What the parser reads in a text, by which an edit is checked. Nothing if it is not valid.
std::optional<SettingValues> values_in(std::string_view toml_text);

// A dotted key.
std::string toml_key(std::span<const std::string> parts);

// `value` is as a Codec takes it: a list has one item a line.
std::string toml_value(std::string_view value, ValueType type);

// The list `value`, to stand in place of `old`, a list in `source` that spans lines. It has an item on each
// line. A comment stays with its item; those of items that are gone move to the end.
std::string toml_list_like(std::string_view value, std::string_view source, const TomlNode& old,
                           std::string_view newline);

}  // namespace sandboxd::cli
