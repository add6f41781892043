#include "supervisor/transports/rpc/rpc_peer.h"

#include <ranges>

#include "base/strings.h"

namespace sandboxd {

void RpcPeer::notify(std::string_view method, const SplitText& params) {
  send({rpc_message().add("method", method).up_to("params"), params, "}"});
}

std::optional<std::string> RpcPeer::request(std::string_view method, const SplitText& params,
                                            const OnAnswer& on_answer) {
  if (has_input_ended_ || !is_open()) return std::nullopt;
  std::string id = text("c{}", ++requests_made_);
  awaited_.emplace(id, on_answer);
  send({rpc_message().add("id", id).add("method", method).up_to("params"), params, "}"});
  return id;
}

void RpcPeer::send_result(const RequestId& id, const SplitText& result, std::optional<ErrorCode> /*error*/) {
  complete(id, {rpc_message().add("id", RawJson{id.json}).up_to("result"), result, "}"});
}

void RpcPeer::send_rejection(const RequestId& id, std::string_view message) {
  complete(id, SplitText().add(error_message(&id, RpcCode::InvalidParams, message)));
}

void RpcPeer::complete(const RequestId& id, const SplitText& message) {
  in_flight_.erase(id.key);
  send(message);
  on_answered();
}

void RpcPeer::on_input_ended() {
  has_input_ended_ = true;
  for (const auto& [id, on_answer] : std::exchange(awaited_, {}))
    on_answer({ToolClient::Answer::Kind::ClientStopped});
}

void RpcPeer::on_message(Document message) {
  std::visit([this](const auto& parsed) { handle(parsed); },
             parse_message(std::move(message), config_.input.max_request_bytes, noun_));
}

void RpcPeer::handle(const Request& request) {
  const auto method = methods_.find(request.method);
  if (request.id && in_flight_.contains(request.id->key)) {
    return handle(
        Malformed{request.id, RpcCode::InvalidRequest, "this id is already in flight on this connection"});
  }
  if (method == methods_.end()) {
    if (!request.id) return;
    const auto keys = std::views::keys(methods_);
    const std::vector<std::string_view> names(keys.begin(), keys.end());
    return handle(Malformed{request.id, RpcCode::MethodNotFound,
                            text("unknown method \"{}\"; the nearest is \"{}\"", request.method,
                                 nearest_name(request.method, names))});
  }
  if (request.id) in_flight_.insert(request.id->key);
  invoke(*method, Call(*this, request.id), request.params);
}

// An answer that comes after its job has ended is ignored.
void RpcPeer::handle(const Response& response) {
  using enum ToolClient::Answer::Kind;
  if (!response.id.key.starts_with('"')) return;
  if (const auto awaited = awaited_.extract(response.id.key.substr(1)))
    awaited.mapped()({response.is_method_not_found ? NoHandler
                      : response.is_error          ? Error
                                                   : Value,
                      response.content});
}

void RpcPeer::handle(const Malformed& malformed) {
  // The script would otherwise wait for this answer until it timed out.
  if (malformed.lacks_method && malformed.id && malformed.id->key.starts_with('"') &&
      awaited_.contains(malformed.id->key.substr(1))) {
    const std::string error =
        JsonObject().add("message", "The tool's answer was refused: " + malformed.message + '.').str();
    return handle(Response{*malformed.id, {SharedText(error)}, true});
  }
  send(SplitText().add(
      error_message(malformed.id ? &*malformed.id : nullptr, malformed.code, malformed.message)));
}

}  // namespace sandboxd
