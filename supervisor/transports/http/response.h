#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "supervisor/model/outcome.h"

namespace sandboxd::http {

struct Response {
  int status = 200;
  std::string_view content_type = "application/json";
  // Further header lines, each with its line end.
  std::string headers;
  SplitText body;
};

// Why a request never became a job.
struct Refusal {
  int status;
  std::string_view code;
  bool retryable = false;
};

constexpr Refusal kBadRequest{400, "BAD_REQUEST"};
constexpr Refusal kUnauthorized{401, "UNAUTHORIZED"};
constexpr Refusal kForbidden{403, "FORBIDDEN"};
constexpr Refusal kNotFound{404, "NOT_FOUND"};
constexpr Refusal kMethodNotAllowed{405, "METHOD_NOT_ALLOWED"};
constexpr Refusal kRequestTimeout{408, "REQUEST_TIMEOUT", true};
constexpr Refusal kRequestTooLarge{413, "REQUEST_TOO_LARGE"};
constexpr Refusal kUnsupportedEncoding{415, "UNSUPPORTED_ENCODING"};
constexpr Refusal kExpectationFailed{417, "EXPECTATION_FAILED"};
constexpr Refusal kUpgradeRequired{426, "UPGRADE_REQUIRED"};
constexpr Refusal kTooManyConnections{429, "TENANT_LIMIT", true};
constexpr Refusal kHeadersTooLarge{431, "HEADERS_TOO_LARGE"};
constexpr Refusal kUnavailable{503, "UNAVAILABLE", true};

// The body has the shape of a failed outcome, so that a client reads every error in one way.
Response refuse(const Refusal& refusal, std::string_view message, std::string headers = {});

enum class Afterwards : std::uint8_t { KeepAlive, Close };

// The status line and the headers, with the empty line that ends them.
std::string head_of(const Response& response, Afterwards afterwards);

}  // namespace sandboxd::http
