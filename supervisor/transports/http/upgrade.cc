#include "supervisor/transports/http/upgrade.h"

#include <simdutf.h>

#include <algorithm>

#include "base/strings.h"
#include "ipc/websocket/websocket.h"

namespace sandboxd::http {
namespace {

constexpr std::string_view kBearerSubprotocol = "bearer.";

std::vector<std::string_view> subprotocols_of(const RequestHead& head) {
  return split(head.websocket_protocols, ", \t");
}

std::optional<std::string> from_base64(std::string_view digits, simdutf::base64_options alphabet) {
  std::string bytes(simdutf::maximal_binary_length_from_base64(digits.data(), digits.size()), '\0');
  const auto decoded = simdutf::base64_to_binary(digits.data(), digits.size(), bytes.data(), alphabet);
  if (decoded.is_err()) return std::nullopt;
  bytes.resize(decoded.count);
  return bytes;
}

}  // namespace

std::string bearer_token_of(const RequestHead& head) {
  if (!head.authorization.empty()) {
    const auto words = split(head.authorization, " \t");
    return std::string(words.size() == 2 && lower_case(words[0]) == "bearer" ? words[1] : "");
  }
  for (const std::string_view offered : subprotocols_of(head)) {
    if (offered.starts_with(kBearerSubprotocol))
      return from_base64(offered.substr(kBearerSubprotocol.size()), simdutf::base64_url).value_or("");
  }
  return "";
}

std::optional<Response> check_origin(const RequestHead& head, const Config::Http& config) {
  if (!head.origin || std::ranges::contains(config.allowed_origins, *head.origin)) return std::nullopt;
  return refuse(kForbidden,
                text("The Origin \"{}\" is not in http.allowed_origins.", printable(*head.origin)));
}

std::optional<Response> check_upgrade(const RequestHead& head) {
  constexpr std::size_t kKeyDigits = 24;
  constexpr std::size_t kKeyBytes = 16;
  if (!head.asks_for_websocket || head.websocket_version != "13") {
    return refuse(kUpgradeRequired, "/v1/rpc is a WebSocket, of version 13. A proxy must pass Upgrade on.",
                  "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n");
  }
  if (head.has_body) return refuse(kBadRequest, "A request for a WebSocket has no body.");
  if (head.websocket_key.size() != kKeyDigits ||
      from_base64(head.websocket_key, simdutf::base64_default).value_or("").size() != kKeyBytes)
    return refuse(kBadRequest, "Sec-WebSocket-Key must be 16 bytes in base64.");
  if (!subprotocols_of(head).empty() && chosen_subprotocol(head).empty())
    return refuse(kBadRequest,
                  text("The subprotocols that are offered must include \"{}\".", kRpcSubprotocol));
  return std::nullopt;
}

std::string_view chosen_subprotocol(const RequestHead& head) {
  return std::ranges::contains(subprotocols_of(head), kRpcSubprotocol) ? kRpcSubprotocol : "";
}

}  // namespace sandboxd::http
