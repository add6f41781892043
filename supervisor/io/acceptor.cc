#include "supervisor/io/acceptor.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>

#include "base/result.h"

namespace sandboxd {

Acceptor::Acceptor(EventLoop& loop, Descriptor listener, Handlers handlers)
    : loop_(loop),
      listener_(std::move(listener)),
      handlers_(std::move(handlers)),
      retry_(loop, [this] { watch(); }) {
  ::fcntl(listener_.get(), F_SETFL, O_NONBLOCK);
  watch();
}

void Acceptor::watch() {
  watch_.emplace(loop_, listener_.get(), [this] { accept(); });
}

void Acceptor::accept() {
  Descriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (socket) {
    is_in_trouble_ = false;
    return handlers_.on_connection(std::move(socket));
  }
  if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) return;
  if (!std::exchange(is_in_trouble_, true))
    handlers_.on_trouble(system_failure("cannot accept a connection").error());
  watch_.reset();
  retry_.set(std::chrono::milliseconds(50));
}

}  // namespace sandboxd
