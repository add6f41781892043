#include "supervisor/transports/http/routes.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"
#include "ipc/websocket/websocket.h"
#include "supervisor/transports/http/upgrade.h"

namespace sandboxd::http {
namespace {

struct Endpoint {
  std::string_view path;
  std::string_view methods;
  Route route;
};

constexpr auto kEndpoints = std::to_array<Endpoint>({
    {"/v1/execute", "POST", Route::Execute},
    {kRpcPath, "GET", Route::Rpc},
    {"/metrics", "GET, HEAD", Route::Metrics},
    {"/livez", "GET, HEAD", Route::Liveness},
    {"/healthz", "GET, HEAD", Route::Health},
});

// A proxy may send the whole URL.
std::string_view path_of(std::string_view target) {
  target = target.substr(0, target.find('?'));
  const auto scheme_end = target.find("://");
  if (target.starts_with('/') || scheme_end == std::string_view::npos) return target;
  return target.substr(std::min(target.find('/', scheme_end + 3), target.size()));
}

std::unexpected<Response> refused(const Refusal& refusal, std::string_view message,
                                  std::string headers = {}) {
  return std::unexpected(refuse(refusal, message, std::move(headers)));
}

std::string_view why_unauthorized(const RequestHead& head, const Grant& grant) {
  if (grant.may_read_metrics) return "This token is good for /metrics alone.";
  if (head.authorization.empty() && !bearer_token_of(head).empty())
    return "The subprotocol holds no valid bearer token.";
  return head.authorization.empty() ? "Send the header \"Authorization: Bearer TOKEN\"."
                                    : "The Authorization header holds no valid bearer token.";
}

}  // namespace

std::expected<Route, Response> route(const RequestHead& head, const Grant& grant, const Config& config) {
  const auto* endpoint = std::ranges::find(kEndpoints, path_of(head.target), &Endpoint::path);
  if (endpoint == kEndpoints.end())
    return refused(kNotFound, "There is no such route. Jobs go to POST /v1/execute.");
  if (!std::ranges::contains(split(endpoint->methods, ", "), head.method)) {
    return refused(kMethodNotAllowed, text("{} takes {}.", endpoint->path, endpoint->methods),
                   text("Allow: {}\r\n", endpoint->methods));
  }
  if (endpoint->route == Route::Liveness || endpoint->route == Route::Health) return endpoint->route;
  if (endpoint->route == Route::Metrics && grant.may_read_metrics) return Route::Metrics;
  // Before the token, so that a page cannot use its visitor's browser to try tokens.
  if (endpoint->route == Route::Rpc) {
    if (auto refusal = check_origin(head, config.http)) return std::unexpected(std::move(*refusal));
  }
  if (!grant.caller) {
    return refused(kUnauthorized, why_unauthorized(head, grant),
                   "WWW-Authenticate: Bearer realm=\"sandboxd\"\r\n");
  }
  if (endpoint->route == Route::Metrics)
    return refused(kForbidden, "/metrics takes a token of http.metrics_token_file, or an administrator's.");
  if (endpoint->route == Route::Rpc) {
    if (auto refusal = check_upgrade(head)) return std::unexpected(std::move(*refusal));
    return Route::Rpc;
  }

  const std::int64_t max_body_bytes = config.input.max_request_bytes;
  if (!head.expect.empty() && head.expect != "100-continue")
    return refused(kExpectationFailed, "Only \"Expect: 100-continue\" is understood.");
  if (!head.content_encoding.empty() && head.content_encoding != "identity")
    return refused(kUnsupportedEncoding, "Send the body uncompressed.", "Accept-Encoding: identity\r\n");
  if (std::cmp_greater(head.content_length.value_or(0), max_body_bytes))
    return std::unexpected(body_too_large(max_body_bytes));
  return Route::Execute;
}

Response body_too_large(std::int64_t max_body_bytes) {
  return refuse(kRequestTooLarge,
                text("The body is larger than input.max_request, which is {}.", format_size(max_body_bytes)));
}

std::optional<Response> check_job_body(const Document& body, const Caller& caller) {
  if (body.fault) return refuse(kBadRequest, text("The body is not JSON: {}.", *body.fault));
  if (!trim(body.text.view()).starts_with('{'))
    return refuse(kBadRequest, R"(The body must be a JSON object, such as {"code": "1 + 1"}.)");
  if (body.has_too_many_members) return refuse(kBadRequest, "The body has too many members.");
  for (const std::string_view name : {"tools", "stream", "session"}) {
    if (name == "session" && caller.name != kHttpCaller) continue;
    if (const JsonText* value = find_member(body.members, name);
        value != nullptr && value->text.view() != "null")
      return refuse(
          kBadRequest,
          text("{} is not available over HTTP: use the socket, or /v1/rpc with a token of [clients.NAME].",
               name));
  }
  return std::nullopt;
}

}  // namespace sandboxd::http
