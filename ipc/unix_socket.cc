#include "ipc/unix_socket.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace sandboxd {
namespace {

struct alignas(cmsghdr) ControlBuffer {
  std::array<char, CMSG_SPACE(kMostPassedDescriptors * sizeof(int))> bytes{};
};

}  // namespace

Result<sockaddr_un> unix_address(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    errno = ENAMETOOLONG;
    return failure("the socket path \"{}\" must be 1 to {} bytes long", path, sizeof address.sun_path - 1);
  }
  path.copy(address.sun_path, path.size());
  return address;
}

Result<Descriptor> connect_unix(const std::string& path) {
  const auto address = unix_address(path);
  RETURN_IF_FAILED(address);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket ||
      ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&*address), sizeof *address) != 0) {
    return system_failure("cannot connect to", path);
  }
  return socket;
}

Result<std::pair<Descriptor, Descriptor>> socket_pair(int type) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) return system_failure("socketpair");
  return std::pair(Descriptor(ends[0]), Descriptor(ends[1]));
}

Result<> send_packet(int socket, std::string_view bytes, std::span<const int> descriptors, int flags) {
  iovec content{const_cast<char*>(bytes.begin()), bytes.size()};
  msghdr message{.msg_iov = &content, .msg_iovlen = 1};
  ControlBuffer control;
  if (descriptors.size() > kMostPassedDescriptors) return failure("too many descriptors for one message");
  if (!descriptors.empty()) {
    message.msg_control = control.bytes.data();
    message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
  }
  if (TEMP_FAILURE_RETRY(::sendmsg(socket, &message, flags | MSG_NOSIGNAL)) < 0)
    return system_failure("sendmsg");
  return {};
}

Result<std::size_t> receive_packet(int socket, std::span<char> buffer, PassedDescriptors& descriptors) {
  iovec content{buffer.data(), buffer.size()};
  ControlBuffer control;
  msghdr message{.msg_iov = &content,
                 .msg_iovlen = 1,
                 .msg_control = control.bytes.data(),
                 .msg_controllen = control.bytes.size()};
  const ssize_t length = TEMP_FAILURE_RETRY(::recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
  if (length < 0) return system_failure("recvmsg");
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    for (std::size_t at = 0; CMSG_LEN(at) < header->cmsg_len; at += sizeof(int)) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(header) + at, sizeof number);
      descriptors[at / sizeof(int)].reset(number);
    }
  }
  if ((message.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) != 0) return failure("a message was cut short");
  return static_cast<std::size_t>(length);
}

}  // namespace sandboxd
