#pragma once

#include <string>

#include "base/os/descriptor.h"
#include "policy/config/config.h"
#include "supervisor/transports/http/credentials.h"

namespace sandboxd::http {

// What HTTP takes from the host before the daemon starts. It is empty where HTTP is off.
struct Listener {
  Descriptor socket;
  // HOST:PORT as it was bound, so with the kernel's choice in place of port 0.
  std::string address;
  bool is_loopback = false;
  Credentials credentials;

  // Binds nothing unless there is a token.
  static Result<Listener> open(const Config& config);
};

// For an address as Listener has it.
bool is_loopback_address(std::string_view address);

}  // namespace sandboxd::http
