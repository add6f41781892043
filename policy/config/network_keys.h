#pragma once

#include <vector>

#include "policy/config/keys.h"

namespace sandboxd {

// The tables `egress` and `networks`.
void add_network_keys(std::vector<ConfigKey>& keys);

// What is wrong between a network's keys, each of which is valid by itself.
struct NetworkMistake {
  // Beneath the network's table.
  std::string key;
  std::string what;
};

std::optional<NetworkMistake> find_mistake(const Network& network);

}  // namespace sandboxd
