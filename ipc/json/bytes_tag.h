#pragma once

#include <optional>
#include <string>
#include <string_view>

// Bytes travel in JSON as `{"$bytes": "<base64>"}`.
namespace sandboxd {

std::string to_bytes_tag(std::string_view bytes);

// Takes text that JsonScanner has accepted. Nothing unless it is such a tag, with or without padding.
std::optional<std::string> from_bytes_tag(std::string_view token);

}  // namespace sandboxd
