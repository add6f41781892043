#pragma once

#include "ipc/json/writer.h"
#include "policy/network/network.h"

namespace sandboxd {

// What `describe` says of a job's network. Neither part holds a secret, or the path of one.
struct NetworkDescription {
  // Nothing where there is no network.
  std::optional<JsonObject> json;
  std::string prompt = "There is no network.";
};

// `requester` is what a script makes its requests with.
NetworkDescription describe_network(std::string_view name, const Network& network,
                                    std::string_view requester);

}  // namespace sandboxd
