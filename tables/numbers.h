#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tables/table.h"

namespace sandboxd {

// A trimmed cell as a JSON number with the same digits, if it is one under this decimal mark. Thousands may
// be grouped. What has a leading zero or over 15 whole digits, or is a phone number or an address, is not.
std::optional<std::string> read_number(std::string_view cell, DecimalMark mark);

// Under either mark.
bool is_number(std::string_view cell);

bool is_digits(std::string_view cell);

// A number with a currency sign, a percent sign or brackets.
bool is_amount(std::string_view cell);

}  // namespace sandboxd
