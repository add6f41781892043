#include "supervisor/services/network/access.h"

namespace sandboxd {

std::expected<const Network*, Error> select_network(const Config& config, std::string_view name,
                                                    const Caller& caller) {
  const auto found = config.networks.find(name);
  if (found == config.networks.end())
    return std::unexpected(Error{ErrorCode::NotFound, text("There is no network \"{}\".", name)});
  if (found->second.callers.contains(caller.name)) return &found->second;
  return std::unexpected(
      Error{ErrorCode::Forbidden,
            text("The network \"{0}\" is not for {1}: see networks.{0}.users.", name, caller.describe())});
}

}  // namespace sandboxd
