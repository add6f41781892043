#pragma once

#include <string>
#include <variant>

#include "ipc/json/writer.h"
#include "supervisor/api/document.h"
#include "supervisor/api/request_id.h"

// The JSON-RPC envelope.
namespace sandboxd {

enum class RpcCode : std::int16_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  // Ours, from the range that JSON-RPC leaves to servers.
  ConnectionRefused = -32000,
};

struct Request {
  // Nothing for a notification.
  std::optional<RequestId> id;
  std::string method;
  Members params;
};

// A client's answer to a request of the daemon's.
struct Response {
  RequestId id;
  JsonText content;
  bool is_error = false;
  bool is_method_not_found = false;
};

struct Malformed {
  std::optional<RequestId> id;
  RpcCode code;
  std::string message;
  // It has no method, so it was probably meant as a Response.
  bool lacks_method = false;
};

// `noun` is what the transport calls one JSON text, for the errors.
std::variant<Request, Response, Malformed> parse_message(Document line, std::int64_t max_bytes,
                                                         std::string_view noun = "line");

// A null `id` is written as null.
std::string error_message(const RequestId* id, RpcCode code, std::string_view message);

// What every message starts with.
JsonObject rpc_message();

}  // namespace sandboxd
