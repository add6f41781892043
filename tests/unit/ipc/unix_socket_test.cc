#include "ipc/unix_socket.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>

#include "base/os/files.h"
#include "tests/support/checks.h"
#include "tests/support/temp_folder.h"

namespace sandboxd::test {

TEST_CASE("a packet carries its descriptors, which arrive closed on exec") {
  const TempFolder folder;
  const Descriptor file = must(open_file(folder.write("file", "content"), O_RDONLY));
  auto [sender, receiver] = must(socket_pair(SOCK_SEQPACKET));
  std::array<char, 4> buffer{};
  PassedDescriptors received;

  must(send_packet(sender.get(), "four", std::array{file.get(), file.get()}));
  CHECK(must(receive_packet(receiver.get(), buffer, received)) == 4);
  CHECK_FALSE(received[2]);
  CHECK(must(read_all(received[1].get(), "the file", kKiB)) == "content");
  CHECK(::fcntl(received[0].get(), F_GETFD) == FD_CLOEXEC);

  must(send_packet(sender.get(), "seven b"));
  CHECK_CONTAINS(receive_packet(receiver.get(), buffer, received).error_or(""), "cut short");
  sender.reset();
  CHECK(must(receive_packet(receiver.get(), buffer, received)) == 0);
}

TEST_CASE("a socket path that does not fit is refused rather than cut") {
  CHECK(unix_address(std::string(107, 'a')).has_value());
  CHECK_CONTAINS(unix_address(std::string(108, 'a')).error_or(""), "1 to 107 bytes");
}

}  // namespace sandboxd::test
