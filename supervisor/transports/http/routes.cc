#include "supervisor/transports/http/routes.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"

namespace sandboxd::http {
namespace {

struct Endpoint {
  std::string_view path;
  std::string_view methods;
  Clearance needs;
  Route route;
};

constexpr auto kEndpoints = std::to_array<Endpoint>({
    {"/v1/execute", "POST", Clearance::Jobs, Route::Execute},
    {"/metrics", "GET, HEAD", Clearance::Metrics, Route::Metrics},
    {"/livez", "GET, HEAD", Clearance::None, Route::Liveness},
    {"/healthz", "GET, HEAD", Clearance::None, Route::Health},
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

std::string_view why_unauthorized(const RequestHead& head, Clearance clearance) {
  if (clearance == Clearance::Metrics) return "This token is good for /metrics alone.";
  return head.authorization.empty() ? "Send the header \"Authorization: Bearer TOKEN\"."
                                    : "The Authorization header holds no valid bearer token.";
}

}  // namespace

std::expected<Route, Response> route(const RequestHead& head, Clearance clearance,
                                     std::int64_t max_body_bytes) {
  const auto* endpoint = std::ranges::find(kEndpoints, path_of(head.target), &Endpoint::path);
  if (endpoint == kEndpoints.end())
    return refused(kNotFound, "There is no such route. Jobs go to POST /v1/execute.");
  if (!std::ranges::contains(split(endpoint->methods, ", "), head.method)) {
    return refused(kMethodNotAllowed, text("{} takes {}.", endpoint->path, endpoint->methods),
                   text("Allow: {}\r\n", endpoint->methods));
  }
  if (clearance < endpoint->needs) {
    return refused(kUnauthorized, why_unauthorized(head, clearance),
                   "WWW-Authenticate: Bearer realm=\"sandboxd\"\r\n");
  }
  if (endpoint->route != Route::Execute) return endpoint->route;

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

std::optional<Response> check_job_body(const Document& body) {
  if (body.fault) return refuse(kBadRequest, text("The body is not JSON: {}.", *body.fault));
  if (!trim(body.text.view()).starts_with('{'))
    return refuse(kBadRequest, R"(The body must be a JSON object, such as {"code": "1 + 1"}.)");
  if (body.has_too_many_members) return refuse(kBadRequest, "The body has too many members.");
  for (const std::string_view name : {"tools", "stream", "session"}) {
    if (const JsonText* value = find_member(body.members, name);
        value != nullptr && value->text.view() != "null")
      return refuse(kBadRequest, text("{} is not available over HTTP: use the socket.", name));
  }
  return std::nullopt;
}

}  // namespace sandboxd::http
