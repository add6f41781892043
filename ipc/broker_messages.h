#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/os/accounts.h"
#include "ipc/frames.h"
#include "ipc/network_frames.h"

// The protocol between the supervisor and the egress broker. Once it is confined, the broker sends one packet
// on kBrokerSocket, and is answered with a stream socket. Each message there is a BrokerHeader and its text.
namespace sandboxd {

constexpr int kBrokerSocket = 3;

// The broker reads these before it is confined, so a change to one takes a new broker. It trusts the first
// list of roots that exists: Debian's, Red Hat's, SUSE's or Alpine's.
constexpr const char* kHostsFile = "/etc/hosts";
constexpr const char* kResolverFile = "/etc/resolv.conf";
constexpr std::array kRootFiles{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

// The command line of sandboxd-egress.
struct BrokerArguments {
  Account account;
  std::int64_t memory_bytes = 0;
  // With commas between them. Empty for the host's.
  std::string dns_servers;

  std::vector<std::string> format(std::string_view build) const;
  static Result<BrokerArguments> parse(std::span<char* const> words, std::string_view build);
};

enum class BrokerMessageKind : std::uint32_t {
  // From the supervisor.
  Configure,  // JSON: for each network by name, its `allowPrivate`, `certificates`, `proxy` and
              // `connectTimeoutMs`.
  Start,  // "NETWORK TENANT", a line break, an OutboundRequest, and its body if that is whole. It asks for
          // a Piece.
  Write,  // More of the body. Unless it is the last, it asks for a Written.
  Read,   // Asks for a Piece.
  Cancel,
  Ping,  // Asks for a Pong.

  // From the broker. It forgets a request with its last Piece, or with Failed.
  Piece,    // ResponsePart, and what that describes.
  Written,  // There is room for more of the body.
  Failed,   // In place of a Piece. Text for the script.
  Pong,
};

struct BrokerHeader {
  std::uint64_t request = 0;
  BrokerMessageKind kind{};
  std::uint32_t text_bytes = 0;
  // Of a Start: where the body begins.
  std::uint32_t head_bytes = 0;
  NetworkFault fault{};
  // Of a Start or a Write: the body ends here.
  std::uint32_t is_last = 0;
  // Of a Start: see Permission.
  std::uint16_t needs_listed_address = 0;
  // Of a Failed: no byte of the request has left.
  std::uint16_t was_never_sent = 0;
};

struct BrokerMessage {
  BrokerHeader header;
  std::string text;
};

// Puts messages together from the bytes of a stream.
class BrokerReader {
 public:
  explicit BrokerReader(std::size_t largest_text) : largest_text_(largest_text) {}

  // Takes from `bytes` up to the end of one message. Gives nothing if they run out first.
  Result<std::optional<BrokerMessage>> read(std::string_view& bytes);

 private:
  std::size_t largest_text_;
  std::string header_;
  std::string text_;
};

}  // namespace sandboxd
