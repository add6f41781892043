#include "clients/sandboxctl/daemon/tcp_stream.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/units.h"

namespace sandboxd::cli {
namespace {

constexpr int kConnectTimeoutSeconds = 15;

Result<Descriptor> dial(const Origin& origin) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          ::getaddrinfo(origin.host.c_str(), std::to_string(origin.port).c_str(), &hints, &found))
    return failure("cannot resolve the host: {}", ::gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, ::freeaddrinfo);
  for (const addrinfo* address = found;; address = address->ai_next) {
    Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    const timeval timeout{.tv_sec = kConnectTimeoutSeconds};
    if (socket && ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
        ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 &&
        ::connect(socket.get(), address->ai_addr, address->ai_addrlen) == 0)
      return socket;
    if (address->ai_next == nullptr || errno == EINTR)
      return failure("{}", std::strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
  }
}

}  // namespace

Result<TcpStream> TcpStream::open(const Remote& remote) {
  auto socket = dial(remote.url.origin);
  RETURN_IF_FAILED(socket);
  TcpStream stream(std::move(*socket));
  if (!remote.tls) return stream;
  Tls& tls = stream.tls_.emplace(Tls::client(*remote.tls, remote.url.origin.host));
  stream.outgoing_ = tls.take_output();
  while (!tls.is_established()) {
    const auto input = stream.await_input();
    if (input) continue;
    return failure("TLS failed: {}; {}", input.error(),
                   input.error().contains("not trusted") ? "--ca-file names the CA of a private certificate"
                                                         : "if the daemon has no http.tls_cert, use http://");
  }
  return stream;
}

pollfd TcpStream::interest() const {
  return {.fd = socket_.get(), .events = static_cast<short>(unsent_bytes() > 0 ? POLLIN | POLLOUT : POLLIN)};
}

Result<std::string> TcpStream::transfer() {
  if (tls_) tls_->encrypt(std::exchange(unencrypted_, {}));
  outgoing_ += tls_ ? tls_->take_output() : std::exchange(unencrypted_, {});
  if (!outgoing_.empty()) {
    const ssize_t sent =
        ::send(socket_.get(), outgoing_.data(), outgoing_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    // A daemon that has stopped listening may have said why, so reading goes on.
    if (sent >= 0 || errno != EAGAIN)
      outgoing_.erase(0, sent >= 0 ? static_cast<std::size_t>(sent) : std::string::npos);
  }

  std::array<char, 64 * kKiB> chunk;
  const ssize_t count = ::recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count == 0) return failure("the connection was closed");
  if (count < 0) return errno == EAGAIN ? Result<std::string>() : failure("{}", std::strerror(errno));
  const std::string_view bytes(chunk.data(), static_cast<std::size_t>(count));
  if (!tls_) return std::string(bytes);
  auto decrypted = tls_->decrypt(bytes);
  outgoing_ += tls_->take_output();
  return decrypted;
}

Result<std::string> TcpStream::await_input() {
  pollfd ready = interest();
  const int count = ::poll(&ready, 1, kConnectTimeoutSeconds * 1000);
  if (count < 0) return failure("interrupted");
  if (count == 0) return failure("there was no answer within {}s", kConnectTimeoutSeconds);
  return transfer();
}

}  // namespace sandboxd::cli
