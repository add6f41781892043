#pragma once

#include <optional>
#include <string_view>

#include <boost/json/value.hpp>

// JSON as Boost.JSON reads it, which shares no code with the parsers under test.
namespace sandboxd::fuzz {

// Whether JSON.parse would take it, as UTF-8.
bool is_json(std::string_view text);

// What may be put into a line of the client protocol.
bool is_json_on_one_line(std::string_view text);

// Nothing unless `text` is JSON whose value Boost can hold, which one with a lone surrogate is not.
std::optional<boost::json::value> reference_value(std::string_view text);

}  // namespace sandboxd::fuzz
