#include "clients/sandboxctl/daemon/client.h"

#include <algorithm>

#include "clients/sandboxctl/io/json_members.h"

namespace sandboxd::cli {
namespace {

constexpr int kLastAnswersMs = 5000;

}  // namespace

std::optional<std::int64_t> Client::request(std::string_view method, std::string_view params, Answer answer,
                                            EventHandler on_event) {
  const auto connection = connect();
  if (!connection) {
    answer(std::unexpected(connection.error()));
    return std::nullopt;
  }
  const std::int64_t id = (*connection)->queue(method, params);
  pending_.emplace(id, Pending{std::move(answer), std::move(on_event), params.size()});
  return id;
}

void Client::cancel(std::int64_t id) {
  if (pending_.contains(id)) request("cancel", JsonObject().add("job", id).str(), [](const auto&) {});
}

void Client::advance(int events) {
  if (events == 0) return;
  const auto exchanged = exchange(events);
  if (exchanged) return;
  connection_.reset();
  while (!tool_calls_.empty()) cancel_tool_call(tool_calls_.begin()->first);
  for (const auto& [id, pending] : std::exchange(pending_, {}))
    pending.answer(std::unexpected(exchanged.error()));
}

void Client::finish() {
  while (!pending_.empty()) {
    pollfd ready = interest();
    if (::poll(&ready, 1, kLastAnswersMs) <= 0) return;
    advance(ready.revents);
  }
}

Attempt<Connection*> Client::connect() {
  if (connection_) return &*connection_;
  // An installed daemon has no socket while it restarts, and a private one must not take its place.
  if (!owned_ && !find_url(common_)) common_.socket = find_socket(common_);
  auto daemon = connect_or_start_daemon(common_, settings_);
  RETURN_IF_FAILED(daemon);
  owned_ = std::move(daemon->owned);
  return &connection_.emplace(std::move(daemon->connection));
}

Result<> Client::exchange(int events) {
  if (connection_) RETURN_IF_FAILED(connection_->transfer(events));
  while (connection_) {
    const auto message = connection_->take_message();
    RETURN_IF_FAILED(message);
    const auto& line = *message;
    if (!line) break;
    if (!on_tool_ || !serve_if_tool_call(*line)) deliver(JsonValue(*line, "result"));
  }
  return {};
}

// The arguments are the script's, of any depth, so the message is split and not parsed.
bool Client::serve_if_tool_call(std::string_view line) {
  JsonMembers message = json_member_map(line);
  if (json_string(message["method"]) != "tool") return false;
  JsonMembers params = json_member_map(message["params"]);
  const std::string id(message["id"]);
  auto cancel =
      on_tool_(json_string(params["name"]).value_or(""), params["args"], [this, id](const auto& answer) {
        tool_calls_.erase(id);
        JsonObject response;
        response.add("jsonrpc", "2.0").add("id", RawJson{id});
        answer ? response.add("result", RawJson{*answer}) : response.add("error", answer.error());
        if (connection_) connection_->queue_message(std::move(response).str());
      });
  if (cancel) tool_calls_[id] = std::move(cancel);
  return true;
}

void Client::cancel_tool_call(const std::string& id) {
  if (const auto call = tool_calls_.extract(id)) call.mapped()();
}

void Client::deliver(const JsonValue& message) {
  if (message.has("method")) {
    const JsonValue params = message["params"];
    if (message["method"].string() == "tool.cancel") return cancel_tool_call(params["id"].str());
    const auto job = pending_.find(params["job"].integer().value_or(0));
    if (message["method"].string() == "event" && job != pending_.end() && job->second.on_event)
      job->second.on_event(params);
    return;
  }
  // The daemon cannot read the id of a line that is too long. If any is, the longest is.
  const auto found =
      message["id"].is_null()
          ? std::ranges::max_element(pending_, {}, [](const auto& entry) { return entry.second.bytes; })
          : pending_.find(message["id"].integer().value_or(0));
  if (found == pending_.end()) return;
  const Answer answer = std::move(pending_.extract(found).mapped().answer);
  if (message.has("error")) return answer(std::unexpected(refusal_of_request(message["error"])));
  answer(std::string(message.payload()));
}

}  // namespace sandboxd::cli
