#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace sandboxd {

// A caller is known by its name: a uid in decimal, or a word that starts with `@`.

// Whoever has a token from `http.token_file`.
constexpr std::string_view kHttpCaller = "@http";

inline std::string caller_name(uid_t uid) {
  return std::to_string(uid);
}

// The caller of `[clients.NAME]`.
inline std::string caller_name(std::string_view client) {
  return '@' + std::string(client);
}

}  // namespace sandboxd
