#include "policy/config/references.h"

#include "base/os/accounts.h"
#include "policy/config/network_files.h"
#include "policy/config/tls_files.h"
#include "policy/config/tokens.h"

namespace sandboxd {

Result<> check_references(const Config& config) {
  if (const auto user = find_user(config.confinement.user); !user)
    return failure("confinement.user: {}", user.error());
  if (const auto group = find_group(config.socket.group); !group && !config.socket.group.empty())
    return failure("socket.group: {}", group.error());
  RETURN_IF_FAILED(read_tokens(config));
  RETURN_IF_FAILED(read_tls_files(config.http));
  RETURN_IF_FAILED(read_network_files(config));
  return {};
}

}  // namespace sandboxd
