#include "supervisor/service/claims.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

#include "supervisor/service/systemd.h"

namespace sandboxd {
namespace {

std::string path_of(const Descriptor& socket) {
  sockaddr_un address{};
  socklen_t size = sizeof address;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return {address.sun_path, ::strnlen(address.sun_path, sizeof address.sun_path)};
}

Result<> claim_socket(Config::Socket& settings, Claims& claims) {
  auto activated = take_activated_socket();
  RETURN_IF_FAILED(activated);
  if (*activated) {
    claims.listener = std::move(**activated);
    settings.path = path_of(claims.listener);
    return {};
  }
  auto file = SocketFile::create(settings);
  RETURN_IF_FAILED(file);
  claims.socket_file = std::move(*file);
  claims.listener = claims.socket_file->take_listener();
  return {};
}

}  // namespace

Result<Claims> Claims::make(Config& config) {
  const Config::Confinement& confinement = config.confinement;
  const auto account = find_user(confinement.user);
  if (!account) return failure("confinement.user: {}", account.error());
  Claims claims{.account = *account};
  RETURN_IF_FAILED(claim_socket(config.socket, claims));
  auto listener = http::Listener::open(config.http);
  RETURN_IF_FAILED(listener);
  claims.http = std::move(*listener);
  claims.cgroups = confinement.cgroups == LayerMode::Off
                       ? failure("confinement.cgroups is off")
                       : CgroupTree::create(own_cgroup_layout(), confinement.cpu_percent);
  if (!claims.cgroups && confinement.cgroups == LayerMode::Required)
    return failure("cgroups are required, but {}", claims.cgroups.error());
  return claims;
}

}  // namespace sandboxd
