#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Reading and writing pieces of JSON without building a tree. The readers take text that JsonScanner
// has accepted.
namespace sandboxd {

// Appends `text` as a JSON string. Malformed UTF-8 becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);
std::string quote_json(std::string_view text);

// The UTF-8 content of a JSON string. A lone surrogate becomes U+FFFD.
std::string unquote_json(std::string_view token);

// Nothing if `token` is another kind of value.
std::optional<std::string> json_string(std::string_view token);
std::optional<double> json_number(std::string_view token);
std::optional<bool> json_boolean(std::string_view token);
std::optional<std::vector<std::string_view>> json_elements(std::string_view token);
std::optional<std::vector<std::pair<std::string, std::string_view>>> json_members(std::string_view token);

}  // namespace sandboxd
