#include "clients/sandboxctl/mcp/server.h"

#include <algorithm>

#include "ipc/json/scanner.h"

namespace sandboxd::cli {
namespace {

// A reload of the daemon can change the tools' descriptions, and nothing tells of that.
constexpr std::int64_t kToolsTtlMs = kMinuteMs;
// For what cannot change while this process lives.
constexpr std::int64_t kFixedTtlMs = kHourMs;

// An id as it is sent back: empty unless it is a string or a number.
std::string id_in(std::string_view json) {
  return json.starts_with('"') || json_number(json) ? std::string(json) : "";
}

JsonObject capabilities() {
  return JsonObject().add("tools", JsonObject().add("listChanged", true)).add("resources", JsonObject());
}

JsonArray stateless_versions() {
  return JsonArray().add(mcp::kStatelessVersion);
}

JsonObject on_subscription(const std::string& id) {
  return JsonObject().add("_meta", JsonObject().add(mcp::kSubscriptionKey, RawJson{id}));
}

std::string_view start_of(std::string_view name) {
  return utf8_prefix(name, 100);
}

// Sends a batch's responses as one, when the last of its requests lets go of it.
class Batch {
 public:
  explicit Batch(const McpServer::Send& send) : send_(send) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() {
    if (responses_.size() > 1) send_(responses_ += ']');
  }

  void add(std::string_view response) { (responses_ += responses_.empty() ? '[' : ',') += response; }

 private:
  const McpServer::Send& send_;
  std::string responses_;
};

}  // namespace

void McpServer::receive(std::string_view line) {
  line = trim(line);
  if (line.empty()) return;
  if (const auto checked = check_json(line); !checked)
    return send_(error_message("", mcp::error(mcp::kParseError, "the line is not JSON: " + checked.error())));
  if (const auto messages = json_elements(line)) return receive_batch(*messages);
  receive_message(line, std::make_shared<Send>(send_));
}

void McpServer::refuse(std::string_view reason) {
  send_(error_message("", mcp::error(mcp::kInvalidRequest, reason)));
}

void McpServer::announce_changes() {
  if (!toolbox_.take_list_changed()) return;
  if (has_handshake_client_) send_(mcp::notification(mcp::kToolsChanged, {}));
  for (const auto& [id, request] : open_) {
    if (request.subscription == Subscription::ToolChanges)
      send_(mcp::notification(mcp::kToolsChanged, on_subscription(id)));
  }
}

void McpServer::send_progress() {
  for (auto& [id, request] : open_) {
    if (request.progress) send_(request.progress->next());
  }
}

bool McpServer::has_progress() const {
  return std::ranges::any_of(open_, [](const auto& entry) { return entry.second.progress.has_value(); });
}

void McpServer::end_subscriptions() {
  std::vector<std::string> ids;
  for (const auto& [id, request] : open_) {
    if (request.subscription != Subscription::None) ids.push_back(id);
  }
  for (const std::string& id : ids) succeed(id, {});
}

void McpServer::stop() {
  while (!open_.empty()) cancel(open_.begin()->first);
  toolbox_.close_sessions();
}

void McpServer::receive_batch(const std::vector<std::string_view>& messages) {
  if (version_ != mcp::kVersionWithBatches)
    return refuse(text("only protocol version {} has batches", mcp::kVersionWithBatches));
  if (messages.empty()) return refuse("the batch is empty");
  const auto route = std::make_shared<Send>(
      [batch = std::make_shared<Batch>(send_)](std::string_view response) { batch->add(response); });
  for (const std::string_view message : messages) receive_message(message, route);
}

// Ids and `data` pass through as they were written, so a message is split and not parsed.
void McpServer::receive_message(std::string_view json, const Route& route) {
  JsonMembers message = json_member_map(json);
  // A response, though this server asks nothing. To answer it could start an endless exchange.
  if (message["method"].empty() && (!message["result"].empty() || !message["error"].empty())) return;
  const std::string id = id_in(message["id"]);
  const auto reject = [&](int code, std::string_view reason) {
    (*route)(error_message(id, mcp::error(code, reason)));
  };
  const auto method = json_string(message["method"]);
  if (json_string(message["jsonrpc"]).value_or("") != "2.0" || !method)
    return reject(mcp::kInvalidRequest, R"(a request is an object with "jsonrpc": "2.0" and a method)");

  JsonMembers params = json_member_map(message["params"]);
  if (message["id"].empty()) {
    if (method == mcp::kCancelled) cancel(id_in(params["requestId"]));
    return;
  }
  if (id.empty()) return reject(mcp::kInvalidRequest, "an id is a string or a number");
  if (open_.contains(id)) return reject(mcp::kInvalidRequest, "a request with this id is still open");
  if (!message["params"].empty() && !message["params"].starts_with('{') && message["params"] != "null")
    return reject(mcp::kInvalidParams, "params must be an object");

  JsonMembers meta = json_member_map(params["_meta"]);
  const bool is_stateless =
      method != "initialize" && (method == "server/discover" || meta.contains(mcp::kVersionKey) ||
                                 meta.contains(mcp::kClientCapabilitiesKey));
  (is_stateless ? has_stateless_client_ : has_handshake_client_) = true;
  open_[id] = {.route = route, .is_stateless = is_stateless};
  if (const auto error = is_stateless ? check_meta(meta) : std::nullopt) return fail(id, *error);
  serve(id, *method, params);
}

std::optional<JsonObject> McpServer::check_meta(JsonMembers& meta) {
  const auto wanted = json_string(meta[mcp::kVersionKey]);
  if (!wanted) return mcp::error(mcp::kInvalidParams, text("_meta needs the string {}", mcp::kVersionKey));
  if (*wanted != mcp::kStatelessVersion) {
    return mcp::error(mcp::kUnsupportedVersion,
                      text("a request may name version {}; initialize offers {}", mcp::kStatelessVersion,
                           join(mcp::kHandshakeVersions, ", ")))
        .add("data", JsonObject().add("supported", stateless_versions()).add("requested", *wanted));
  }
  if (meta[mcp::kClientCapabilitiesKey].starts_with('{')) return std::nullopt;
  return mcp::error(mcp::kInvalidParams, text("_meta needs the object {}", mcp::kClientCapabilitiesKey));
}

void McpServer::serve(const std::string& id, const std::string& method, JsonMembers& params) {
  const bool is_stateless = open_[id].is_stateless;
  if (method == "initialize") return initialize(id, params);
  if (method == "server/discover") {
    return succeed(
        id, JsonObject().add("supportedVersions", stateless_versions()).add("capabilities", capabilities()),
        kFixedTtlMs);
  }
  if (method == "ping" && !is_stateless) return succeed(id, {});
  if (method == "subscriptions/listen" && is_stateless) return subscribe(id, params);
  if (method == "tools/call") return call_tool(id, params);
  if (method == "resources/read") return read_resource(id, params);
  if (method == "tools/list" || method == "resources/list" || method == "resources/templates/list")
    return list(id, method, params);
  fail(id, mcp::error(mcp::kMethodNotFound, text("there is no method {}", start_of(method))));
}

void McpServer::initialize(const std::string& id, JsonMembers& params) {
  const auto wanted = json_string(params["protocolVersion"]);
  if (!wanted) return fail(id, mcp::error(mcp::kInvalidParams, "protocolVersion must be a string"));
  version_ = std::ranges::contains(mcp::kHandshakeVersions, *wanted)
                 ? *wanted
                 : std::string(mcp::kHandshakeVersions.front());
  succeed(id, JsonObject()
                  .add("protocolVersion", version_)
                  .add("capabilities", capabilities())
                  .add("serverInfo", mcp::implementation()));
}

void McpServer::subscribe(const std::string& id, JsonMembers& params) {
  if (!params["notifications"].starts_with('{'))
    return fail(id, mcp::error(mcp::kInvalidParams, "notifications must be an object"));
  const bool wants_tools = json_member_map(params["notifications"])["toolsListChanged"] == "true";
  open_[id].subscription = wants_tools ? Subscription::ToolChanges : Subscription::Silent;
  JsonObject agreed;
  if (wants_tools) agreed.add("toolsListChanged", true);
  send_(mcp::notification("notifications/subscriptions/acknowledged",
                          on_subscription(id).add("notifications", agreed)));
}

// Attachments are not listed: each is only for the conversation that was given its address.
void McpServer::list(const std::string& id, const std::string& method, JsonMembers& params) {
  if (!json_string(params["cursor"]).value_or("").empty())
    return fail(id, mcp::error(mcp::kInvalidParams, "the list has one page, and no cursor"));
  if (method != "tools/list") {
    return succeed(
        id, JsonObject().add(method == "resources/list" ? "resources" : "resourceTemplates", JsonArray()),
        kFixedTtlMs);
  }
  toolbox_.list(version_of(id), [this, id](const JsonArray& tools, bool is_whole) {
    succeed(id, JsonObject().add("tools", tools), is_whole ? kToolsTtlMs : 0);
  });
}

void McpServer::read_resource(const std::string& id, JsonMembers& params) {
  const auto uri = json_string(params["uri"]);
  if (!uri) return fail(id, mcp::error(mcp::kInvalidParams, "uri must be a string"));
  if (const Attachment* found = toolbox_.attachments().find(*uri))
    return succeed(id, JsonObject().add("contents", JsonArray().add(found->contents())), kFixedTtlMs);
  fail(id, mcp::error(open_[id].is_stateless ? mcp::kInvalidParams : mcp::kResourceNotFound,
                      "there is no such resource, or it is no longer kept")
               .add("data", JsonObject().add("uri", *uri)));
}

// A wrong argument is the tool's error, which a model gets to read. Only a malformed call is the protocol's.
void McpServer::call_tool(const std::string& id, JsonMembers& params) {
  Toolbox::Call call{.name = json_string(params["name"]).value_or(""),
                     .arguments = params["arguments"].empty() ? "{}" : params["arguments"],
                     .version = version_of(id),
                     .respond = [this, id](JsonObject result) { succeed(id, std::move(result)); }};
  if (const auto names = toolbox_.names(); !std::ranges::contains(names, call.name)) {
    return fail(id, mcp::error(mcp::kInvalidParams, text(R"(there is no tool "{}", only {})",
                                                         start_of(call.name), join(names, ", "))));
  }
  if (!call.arguments.starts_with('{'))
    return fail(id, mcp::error(mcp::kInvalidParams, "arguments must be an object"));
  if (std::string token = id_in(json_member_map(params["_meta"])["progressToken"]); !token.empty()) {
    open_[id].progress.emplace(std::move(token));
    call.on_log = [this, id](const JsonValue& entry) {
      const auto request = open_.find(id);
      if (request == open_.end()) return;
      auto& progress = request->second.progress;
      if (const auto message = progress ? progress->on_log(entry["message"].string()) : std::nullopt)
        send_(*message);
    };
  }
  const auto job = toolbox_.call(call);
  if (const auto request = open_.find(id); request != open_.end()) request->second.job = job;
}

// The request may be unknown, or answered already.
void McpServer::cancel(const std::string& id) {
  const auto request = open_.extract(id);
  if (!request) return;
  if (const auto job = request.mapped().job.lock()) cancel_job(client_, *job);
}

std::string McpServer::version_of(const std::string& id) const {
  if (open_.at(id).is_stateless) return std::string(mcp::kStatelessVersion);
  return version_.empty() ? std::string(mcp::kHandshakeVersions.front()) : version_;
}

void McpServer::succeed(const std::string& id, JsonObject result, std::optional<std::int64_t> ttl_ms) {
  const auto entry = open_.extract(id);
  if (!entry) return;
  const OpenRequest& request = entry.mapped();
  if (request.is_stateless) {
    JsonObject meta = JsonObject().add(mcp::kServerInfoKey, mcp::implementation());
    if (request.subscription != Subscription::None) meta.add(mcp::kSubscriptionKey, RawJson{id});
    result.add("resultType", "complete").add("_meta", meta);
    // All of it depends on this user's options and rights.
    if (ttl_ms) result.add("ttlMs", *ttl_ms).add("cacheScope", "private");
  }
  (*request.route)(mcp::envelope().add("id", RawJson{id}).add("result", result).str());
}

void McpServer::fail(const std::string& id, const JsonObject& error) {
  if (const auto request = open_.extract(id)) (*request.mapped().route)(error_message(id, error));
}

std::string McpServer::error_message(std::string_view id, const JsonObject& error) const {
  const bool has_null_ids =
      version_.empty() ? !has_stateless_client_ : version_ < mcp::kFirstVersionWithoutNullIds;
  JsonObject message = mcp::envelope();
  if (!id.empty() || has_null_ids) message.add("id", RawJson{id.empty() ? "null" : id});
  return message.add("error", error).str();
}

}  // namespace sandboxd::cli
