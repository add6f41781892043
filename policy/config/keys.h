#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"
#include "policy/config/config.h"

namespace sandboxd {

// When a changed value comes into force.
enum class Applies : std::uint8_t { OnReload, OnStart };

// How a value is written in TOML.
enum class ValueType : std::uint8_t { String, Integer, Boolean, List };

// Reads and shows one member of Config. `entry` is the name that stands for the `*` of a key such as
// `profiles.*.warm`, and is empty for other keys. A list travels as its items, one a line.
struct Codec {
  ValueType type;
  std::function<Result<>(Config&, const std::string& entry, std::string_view value)> parse;
  std::function<std::string(Config&, const std::string& entry)> show;
};

using EntryNames = std::function<std::vector<std::string>(const Config&)>;

struct ConfigKey {
  std::string name;
  Codec codec;
  std::string meaning;
  // For a default that follows the host or another key: how it is worked out.
  std::string_view derived_default;
  Applies applies = Applies::OnReload;
  // For a key with a `*`: the entries that a configuration has.
  EntryNames entries;
};

// The one table of configuration keys.
std::span<const ConfigKey> config_keys();

// Every key that has a value, with the value as it would be written.
std::vector<std::pair<std::string, std::string>> show_config(Config config);

struct FoundKey {
  const ConfigKey* key;
  std::string entry;
};

// The error names the nearest key that exists.
Result<FoundKey> find_config_key(std::string_view name);

}  // namespace sandboxd
