#include "supervisor/daemon/resources.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

#include "supervisor/daemon/systemd.h"

namespace sandboxd {
namespace {

std::string path_of(const Descriptor& socket) {
  sockaddr_un address{};
  socklen_t size = sizeof address;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return {address.sun_path, ::strnlen(address.sun_path, sizeof address.sun_path)};
}

Result<> claim_socket(Config::Socket& settings, Resources& resources) {
  auto activated = take_activated_socket();
  RETURN_IF_FAILED(activated);
  if (*activated) {
    resources.listener = std::move(**activated);
    settings.path = path_of(resources.listener);
    return {};
  }
  auto file = SocketFile::create(settings);
  RETURN_IF_FAILED(file);
  resources.socket_file = std::move(*file);
  resources.listener = resources.socket_file->take_listener();
  return {};
}

}  // namespace

Result<Resources> Resources::make(Config& config) {
  const Config::Confinement& confinement = config.confinement;
  const auto account = find_user(confinement.user);
  if (!account) return failure("confinement.user: {}", account.error());
  auto network_files = read_network_files(config);
  RETURN_IF_FAILED(network_files);
  Resources resources{.account = *account, .network_files = std::move(*network_files)};
  RETURN_IF_FAILED(claim_socket(config.socket, resources));
  auto listener = http::Listener::open(config);
  RETURN_IF_FAILED(listener);
  resources.http = std::move(*listener);
  resources.cgroups = confinement.cgroups == LayerMode::Off
                          ? failure("confinement.cgroups is off")
                          : CgroupTree::create(own_cgroup_layout(), confinement.cpu_percent);
  if (!resources.cgroups && confinement.cgroups == LayerMode::Required)
    return failure("cgroups are required, but {}", resources.cgroups.error());
  return resources;
}

}  // namespace sandboxd
