#include "policy/socket_paths.h"

#include <cstdlib>

namespace sandboxd {

std::optional<std::string> user_socket_path() {
  const char* folder = std::getenv("XDG_RUNTIME_DIR");
  if (folder == nullptr || folder[0] != '/') return std::nullopt;
  return std::string(folder) + "/sandboxd.sock";
}

std::string default_socket_path() {
  return user_socket_path().value_or(kSystemSocketPath);
}

}  // namespace sandboxd
