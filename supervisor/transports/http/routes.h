#pragma once

#include <cstdint>
#include <expected>

#include "supervisor/api/document.h"
#include "supervisor/transports/http/request_parser.h"
#include "supervisor/transports/http/tokens.h"

// What a request asks for, and whether it may have it. Nothing here does I/O.
namespace sandboxd::http {

enum class Route : std::uint8_t { Execute, Rpc, Metrics, Liveness, Health };

// Decides from the head alone, so that a body is read only from a caller who may send one.
std::expected<Route, Response> route(const RequestHead& head, const Grant& grant, const Config& config);

Response body_too_large(std::int64_t max_body_bytes);

// Why the body cannot stand as the params of `execute`, if that is so.
std::optional<Response> check_job_body(const Document& body, const Caller& caller);

}  // namespace sandboxd::http
