#pragma once

#include <sys/un.h>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/os/descriptor.h"
#include "base/result.h"

namespace sandboxd {

Result<sockaddr_un> unix_address(const std::string& path);

// A blocking stream socket. After a failure errno still tells why.
Result<Descriptor> connect_unix(const std::string& path);

// `type` is SOCK_STREAM or SOCK_SEQPACKET. Both ends block.
Result<std::pair<Descriptor, Descriptor>> socket_pair(int type);

constexpr std::size_t kMostPassedDescriptors = 8;

// Sends one message on a SOCK_SEQPACKET socket, with copies of `descriptors`. `flags` go to sendmsg.
Result<> send_packet(int socket, std::string_view bytes, std::span<const int> descriptors = {},
                     int flags = 0);

// Those that came are first, and the rest are empty.
using PassedDescriptors = std::array<Descriptor, kMostPassedDescriptors>;

// Blocks for one message and returns its length, which is 0 once the peer has gone. It allocates nothing.
Result<std::size_t> receive_packet(int socket, std::span<char> buffer, PassedDescriptors& descriptors);

}  // namespace sandboxd
