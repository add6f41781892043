#pragma once

#include <optional>
#include <string>

namespace sandboxd {

constexpr const char* kSystemSocketPath = "/run/sandboxd/sandboxd.sock";

// sandboxd.sock in $XDG_RUNTIME_DIR, if that is set.
std::optional<std::string> user_socket_path();

// Where a daemon listens unless told otherwise: the user's socket, or else the system's.
std::string default_socket_path();

}  // namespace sandboxd
