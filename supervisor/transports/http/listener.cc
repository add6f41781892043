#include "supervisor/transports/http/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <memory>

#include "base/host_port.h"
#include "base/strings.h"

namespace sandboxd::http {
namespace {

void set_option(const Descriptor& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

Result<Descriptor> listen_at(const addrinfo& address, std::string_view name) {
  Descriptor socket(::socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) return system_failure("cannot listen on", name);
  // A restart need not wait for the last run's connections to time out.
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  // [::] takes IPv4 too, whatever the host's default is.
  if (address.ai_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  // Connections inherit the rest. The probes find a peer whose machine has gone, and so abort its job.
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
  if (::bind(socket.get(), address.ai_addr, address.ai_addrlen) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0)
    return system_failure("cannot listen on", name);
  return socket;
}

Result<Descriptor> listen_on(const std::string& name) {
  const auto place = parse_host_port(name);
  RETURN_IF_FAILED(place);
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          ::getaddrinfo(place->host.c_str(), std::to_string(place->port).c_str(), &hints, &found))
    return failure("cannot resolve \"{}\": {}", printable(place->host), ::gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, ::freeaddrinfo);
  // `localhost` may name an IPv6 address on a host that has none. A port in use is no reason to try another.
  for (const addrinfo* address = found;; address = address->ai_next) {
    auto socket = listen_at(*address, name);
    if (socket || address->ai_next == nullptr || (errno != EADDRNOTAVAIL && errno != EAFNOSUPPORT))
      return socket;
  }
}

std::string address_of(const Descriptor& socket) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getsockname(socket.get(), address, &size);
  ::getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return storage.ss_family == AF_INET6 ? text("[{}]:{}", host.data(), port.data())
                                       : text("{}:{}", host.data(), port.data());
}

}  // namespace

Result<Listener> Listener::open(const Config& config) {
  if (config.http.listen.empty()) return Listener();
  auto credentials = Credentials::load(config);
  RETURN_IF_FAILED(credentials);
  auto socket = listen_on(config.http.listen);
  if (!socket) return failure("http.listen: {}", socket.error());
  const std::string address = address_of(*socket);
  return Listener{std::move(*socket), address, is_loopback_address(address), std::move(*credentials)};
}

bool is_loopback_address(std::string_view address) {
  return address.starts_with("127.") || address.starts_with("[::1]:") || address.starts_with("[::ffff:127.");
}

}  // namespace sandboxd::http
