#pragma once

#include <cstdint>
#include <string_view>

#include "base/units.h"

// The calls by which a script makes HTTP requests. A Call's `argument` is the request's number, which the
// worker chooses and uses for no other in that job. A request has at most one call open for its body, and one
// for its response. A failure's text is a JSON object with `code` and `message`.
//
// Nobody but the guest follows a redirect or decompresses a body. So each hop is checked as a request of its
// own, and a compression bomb costs the job's own time and memory.
namespace sandboxd {

constexpr std::int64_t kLargestRequestHead = 64 * kKiB;
constexpr std::int64_t kLargestResponseHead = 64 * kKiB;
// The most of a body that one call or reply carries.
constexpr std::int64_t kLargestBodyPiece = 256 * kKiB;

enum class NetworkOperation : std::uint32_t {
  Send,    // The head is an OutboundRequest, and the rest its whole body. Gives the start of the response.
  Begin,   // The same, for a body that follows in other calls.
  Write,   // Takes more of the body. The reply says that there is room for the next.
  Finish,  // Takes the last of it.
  Read,    // Gives more of the response.
  Cancel,  // The request's open calls fail.
};

// Starts each piece of a response. The head follows, as the server sent it, and then some of the body.
struct ResponsePart {
  std::uint32_t status;
  // Zero after the first piece.
  std::uint32_t head_bytes;
  std::uint32_t is_last;
};

enum class NetworkFault : std::uint32_t {
  Denied,
  NameNotFound,
  DnsFailed,
  Refused,
  Unreachable,
  ConnectTimeout,
  CertificateExpired,
  CertificateSelfSigned,
  CertificateUntrusted,
  CertificateForOtherName,
  Tls,
  Proxy,
  Reset,
  Closed,
  HeadTooLarge,
  BadResponse,
  OutOfRoom,
  ResponseTooLarge,
  WrongLength,
  TooManyRequests,
  Cancelled,
};

constexpr NetworkFault kLastNetworkFault = NetworkFault::Cancelled;

// What a script and the log see. It is Node's, where Node has one.
constexpr std::string_view code_of(NetworkFault fault) {
  switch (fault) {
    case NetworkFault::Denied: return "NETWORK_DENIED";
    case NetworkFault::NameNotFound: return "ENOTFOUND";
    case NetworkFault::DnsFailed: return "EAI_AGAIN";
    case NetworkFault::Refused: return "ECONNREFUSED";
    case NetworkFault::Unreachable: return "EHOSTUNREACH";
    case NetworkFault::ConnectTimeout: return "UND_ERR_CONNECT_TIMEOUT";
    case NetworkFault::CertificateExpired: return "CERT_HAS_EXPIRED";
    case NetworkFault::CertificateSelfSigned: return "DEPTH_ZERO_SELF_SIGNED_CERT";
    case NetworkFault::CertificateUntrusted: return "UNABLE_TO_VERIFY_LEAF_SIGNATURE";
    case NetworkFault::CertificateForOtherName: return "ERR_TLS_CERT_ALTNAME_INVALID";
    case NetworkFault::Tls: return "EPROTO";
    case NetworkFault::Proxy: return "UND_ERR_PRX";
    case NetworkFault::Reset: return "ECONNRESET";
    case NetworkFault::Closed: return "UND_ERR_SOCKET";
    case NetworkFault::HeadTooLarge: return "UND_ERR_HEADERS_OVERFLOW";
    case NetworkFault::BadResponse: return "ERR_INVALID_HTTP_RESPONSE";
    case NetworkFault::OutOfRoom: return "ENOBUFS";
    case NetworkFault::ResponseTooLarge: return "RESPONSE_TOO_LARGE";
    case NetworkFault::WrongLength: return "UND_ERR_REQ_CONTENT_LENGTH_MISMATCH";
    case NetworkFault::TooManyRequests: return "TOO_MANY_REQUESTS";
    case NetworkFault::Cancelled: break;
  }
  return "ABORT_ERR";
}

}  // namespace sandboxd
