#pragma once

#include <map>
#include <string>

#include "policy/config/config.h"

namespace sandboxd {

// What the files of one network hold.
struct NetworkContent {
  // PEM, or nothing.
  std::string certificates;
  // Each header's value, by the secret's name.
  std::map<std::string, std::string> secrets;
};

using NetworkFiles = std::map<std::string, NetworkContent, std::less<>>;

// An error never shows a file's content.
Result<NetworkFiles> read_network_files(const Config& config);

}  // namespace sandboxd
