#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "policy/config/keys.h"

// One Codec for each kind of value. `Field` finds the member: (Config&, entry) -> reference.
namespace sandboxd::codecs {

template <typename T>
using Field = std::function<T&(Config&, const std::string& entry)>;

Result<std::int64_t> parse_quantity(Quantity kind, std::string_view value);
std::string show_quantity(Quantity kind, std::int64_t value);

Codec quantity(const Field<std::int64_t>& field, Quantity kind, std::int64_t minimum, std::int64_t maximum);

Codec string(const Field<std::string>& field);

// HOST:PORT, or empty for none.
Codec address(const Field<std::string>& field);

Codec list(const Field<std::vector<std::string>>& field);

// `names` are in the order of the enumeration.
template <typename Enum>
Codec choice(const Field<Enum>& field, const std::vector<std::string_view>& names) {
  const auto parse = [=](Config& config, const std::string& entry, std::string_view value) -> Result<> {
    const auto found = std::ranges::find(names, value);
    if (found == names.end()) {
      return failure("\"{}\" is not one of {}; the nearest is \"{}\"", printable(value), join(names, ", "),
                     nearest_name(value, names));
    }
    field(config, entry) = static_cast<Enum>(found - names.begin());
    return {};
  };
  const auto show = [=](Config& config, const std::string& entry) {
    return std::string(names[static_cast<std::size_t>(field(config, entry))]);
  };
  return {std::is_same_v<Enum, bool> ? ValueType::Boolean : ValueType::String, parse, show};
}

}  // namespace sandboxd::codecs
