#include "supervisor/transports/rpc/message.h"

#include <utility>

#include "base/strings.h"
#include "ipc/json/text.h"
#include "ipc/json/writer.h"

namespace sandboxd {
namespace {

constexpr std::size_t kLongestShortValue = kKiB;

// Empty where the member is missing, null, or too long to be what is wanted.
std::string_view short_value(const Members& members, std::string_view name) {
  const JsonText* value = find_member(members, name);
  if (value == nullptr || value->text.size() > kLongestShortValue || value->text.view() == "null") return {};
  return value->text.view();
}

std::optional<Response> as_response(const Document& line, const RequestId& id) {
  if (const JsonText* error = find_member(line.members, "error");
      error != nullptr && error->text.view() != "null") {
    if (!error->text.view().starts_with('{')) return std::nullopt;
    const auto code = json_number(short_value(line.inner_members, "code"));
    return Response{id, *error, true, code == std::to_underlying(RpcCode::MethodNotFound)};
  }
  if (const JsonText* result = find_member(line.members, "result")) return Response{id, *result};
  // JSON.stringify leaves out a result that is undefined. The daemon's ids are a "c" and a number.
  if (id.key.starts_with("\"c") && parse_integer(id.key.substr(2))) return Response{id, {SharedText("null")}};
  return std::nullopt;
}

}  // namespace

std::variant<Request, Response, Malformed> parse_message(Document line, std::int64_t max_bytes,
                                                         std::string_view noun) {
  const auto id = RequestId::from(short_value(line.members, "id"));
  const bool lacks_method = find_member(line.members, "method") == nullptr;
  const auto invalid = [&](std::string message) {
    return Malformed{id, RpcCode::InvalidRequest, std::move(message), lacks_method};
  };

  if (line.is_too_long)
    return invalid(
        text("the {} is longer than input.max_request, which is {}", noun, format_size(max_bytes)));
  if (line.fault)
    return Malformed{id, RpcCode::ParseError, text("the {} is not JSON: {}", noun, *line.fault),
                     lacks_method};
  const char first = trim(line.text.view()).front();
  if (first == '[') return invalid(text("batches are not supported: send one request a {}", noun));
  if (first != '{') return invalid("a request is a JSON object");
  if (!id && find_member(line.members, "id") != nullptr)
    return invalid("id must be a string or a number, of at most 1KB");
  if (json_string(short_value(line.members, "jsonrpc")) != "2.0") return invalid("jsonrpc must be \"2.0\"");
  if (lacks_method && id) {
    if (auto response = as_response(line, *id)) return *response;
    return invalid("the message has no method, no result and no error object");
  }

  auto method = json_string(short_value(line.members, "method"));
  if (!method) return invalid("method must be a string");
  const JsonText* params = find_member(line.members, "params");
  if (params != nullptr && !params->text.view().starts_with('{') && params->text.view() != "null") {
    return Malformed{id, RpcCode::InvalidParams, "params must be an object"};
  }
  if (line.has_too_many_members)
    return Malformed{id, RpcCode::InvalidParams, "the request has too many members"};
  if (find_member(line.members, "error") != nullptr) return invalid("a request cannot have an error");
  return Request{id, std::move(*method), std::move(line.inner_members)};
}

std::string error_message(const RequestId* id, RpcCode code, std::string_view message) {
  JsonObject line = rpc_message();
  line.add("id", RawJson{id != nullptr ? std::string_view(id->json) : "null"});
  return line.add("error", JsonObject().add("code", std::to_underlying(code)).add("message", message)).str();
}

JsonObject rpc_message() {
  return JsonObject().add("jsonrpc", "2.0");
}

}  // namespace sandboxd
