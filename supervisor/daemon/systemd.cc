#include "supervisor/daemon/systemd.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <cstddef>
#include <cstdlib>

#include "base/strings.h"
#include "ipc/unix_socket.h"

namespace sandboxd {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int socket_option(int socket, int name) {
  int value = -1;
  socklen_t size = sizeof value;
  ::getsockopt(socket, SOL_SOCKET, name, &value, &size);
  return value;
}

}  // namespace

Result<std::optional<Descriptor>> take_activated_socket() {
  constexpr int kFirstPassed = 3;
  if (parse_integer(variable("LISTEN_PID")) != ::getpid()) return std::nullopt;
  const bool is_usable = variable("LISTEN_FDS") == "1" && socket_option(kFirstPassed, SO_DOMAIN) == AF_UNIX &&
                         socket_option(kFirstPassed, SO_TYPE) == SOCK_STREAM &&
                         socket_option(kFirstPassed, SO_ACCEPTCONN) == 1;
  if (!is_usable) return failure("socket activation must pass exactly one listening Unix stream socket");
  ::fcntl(kFirstPassed, F_SETFD, FD_CLOEXEC);
  return Descriptor(kFirstPassed);
}

ServiceManager::ServiceManager(EventLoop& loop)
    : address_(variable("NOTIFY_SOCKET")), feeding_(loop, [this] { feed_watchdog(); }) {
  if (address_.empty()) return;
  // An abstract address.
  if (address_[0] == '@') address_[0] = '\0';
  socket_.reset(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const bool is_ours = parse_integer(variable("WATCHDOG_PID")).value_or(::getpid()) == ::getpid();
  feeding_interval_ = std::chrono::microseconds(parse_integer(variable("WATCHDOG_USEC")).value_or(0) / 3);
  if (is_ours && feeding_interval_ > Clock::duration()) feeding_.set(feeding_interval_);
}

void ServiceManager::notify(std::string_view state) const {
  if (!socket_) return;
  if (const auto address = unix_address(address_)) {
    ::sendto(socket_.get(), state.data(), state.size(), MSG_NOSIGNAL,
             reinterpret_cast<const sockaddr*>(&*address),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + address_.size()));
  }
}

void ServiceManager::feed_watchdog() {
  notify("WATCHDOG=1");
  feeding_.set(feeding_interval_);
}

}  // namespace sandboxd
