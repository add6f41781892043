#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Reading pieces of JSON that JsonScanner has accepted, without building a tree. What they hold stays raw
// text.
namespace sandboxd {

// The UTF-8 content of a JSON string. A lone surrogate becomes U+FFFD.
std::string unquote_json(std::string_view token);

// Nothing if `token` is another kind of value.
std::optional<std::string> json_string(std::string_view token);
std::optional<double> json_number(std::string_view token);
std::optional<bool> json_boolean(std::string_view token);
std::optional<std::vector<std::string_view>> json_elements(std::string_view token);
std::optional<std::vector<std::pair<std::string, std::string_view>>> json_members(std::string_view token);

// The same for an object whose names are a client's own, and which may therefore come inside a `$literal`
// tag. It reads no further than the first `most` members.
std::optional<std::vector<std::pair<std::string, std::string_view>>> json_object_members(
    std::string_view token, std::size_t most);

// Whether an object with this member alone is a tag.
bool is_tag_name(std::string_view name);

}  // namespace sandboxd
