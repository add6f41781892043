#pragma once

#include <optional>

#include "policy/config/config.h"
#include "supervisor/transports/http/request_parser.h"

// What a request for /v1/rpc must say. Nothing here does I/O.
namespace sandboxd::http {

// The token in the Authorization header, or else in a subprotocol `bearer.BASE64URL`, which is for runtimes
// that cannot set headers. Empty if there is none.
std::string bearer_token_of(const RequestHead& head);

// Why a web page may not make this request, if that is so.
std::optional<Response> check_origin(const RequestHead& head, const Config::Http& config);

// Why it is not a WebSocket's opening handshake, if that is so.
std::optional<Response> check_upgrade(const RequestHead& head);

// The subprotocol to answer with; empty if the client offered none.
std::string_view chosen_subprotocol(const RequestHead& head);

}  // namespace sandboxd::http
