#include "clients/sandboxctl/mcp/server.h"

#include <algorithm>

#include "base/strings.h"
#include "base/version.h"
#include "ipc/json/scanner.h"
#include "ipc/json/text.h"

namespace sandboxd::cli {
namespace {

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;
constexpr int kInvalidParams = -32602;

// Newest first.
constexpr auto kVersions =
    std::to_array<std::string_view>({"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});
constexpr std::string_view kVersionWithBatches = "2025-03-26";
constexpr std::string_view kFirstVersionWithoutNullIds = "2025-11-25";

// An id as it is sent back: empty unless it is a string or a number.
std::string id_in(std::string_view json) {
  return json.starts_with('"') || json_number(json) ? std::string(json) : "";
}

std::map<std::string, std::string_view> members_of(std::string_view json) {
  const auto members = json_members(json);
  if (!members) return {};
  return {members->begin(), members->end()};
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
    return send_(error_message("", kParseError, "the line is not JSON: " + checked.error()));
  if (const auto messages = json_elements(line)) return receive_batch(*messages);
  receive_message(line, std::make_shared<Send>(send_));
}

void McpServer::refuse(std::string_view reason) {
  send_(error_message("", kInvalidRequest, reason));
}

void McpServer::stop() {
  while (!open_.empty()) cancel(open_.begin()->first);
  tool_.close_sessions();
}

void McpServer::receive_batch(const std::vector<std::string_view>& messages) {
  if (version_ != kVersionWithBatches)
    return refuse(text("only protocol version {} has batches", kVersionWithBatches));
  if (messages.empty()) return refuse("the batch is empty");
  const auto route = std::make_shared<Send>(
      [batch = std::make_shared<Batch>(send_)](std::string_view response) { batch->add(response); });
  for (const std::string_view message : messages) receive_message(message, route);
}

void McpServer::receive_message(std::string_view json, const Route& route) {
  Members message = members_of(json);
  // A response, though this server asks nothing. To answer it could start an endless exchange.
  if (message["method"].empty() && (!message["result"].empty() || !message["error"].empty())) return;
  const std::string id = id_in(message["id"]);
  const auto reject = [&](int code, std::string_view reason) { (*route)(error_message(id, code, reason)); };
  const auto method = json_string(message["method"]);
  if (json_string(message["jsonrpc"]).value_or("") != "2.0" || !method)
    return reject(kInvalidRequest, R"(a request is an object with "jsonrpc": "2.0" and a method)");

  Members params = members_of(message["params"]);
  if (message["id"].empty()) {
    if (method == "notifications/cancelled") cancel(id_in(params["requestId"]));
    return;
  }
  if (id.empty()) return reject(kInvalidRequest, "an id is a string or a number");
  if (open_.contains(id)) return reject(kInvalidRequest, "a request with this id is still open");
  if (!message["params"].empty() && !message["params"].starts_with('{') && message["params"] != "null")
    return reject(kInvalidParams, "params must be an object");
  open_[id].route = route;
  serve(id, *method, params);
}

void McpServer::serve(const std::string& id, const std::string& method, Members& params) {
  if (method == "initialize") return initialize(id, params);
  if (method == "ping") return responder(id)("{}");
  if (method == "tools/call") return call_tool(id, params);
  if (method != "tools/list")
    return respond(id, error_message(id, kMethodNotFound, text("there is no method {}", start_of(method))));
  if (!json_string(params["cursor"]).value_or("").empty())
    return respond(id, error_message(id, kInvalidParams, "the list has one page, and no cursor"));
  tool_.list(responder(id));
}

void McpServer::initialize(const std::string& id, Members& params) {
  const auto wanted = json_string(params["protocolVersion"]);
  if (!wanted) return respond(id, error_message(id, kInvalidParams, "protocolVersion must be a string"));
  version_ = std::ranges::contains(kVersions, *wanted) ? *wanted : std::string(kVersions.front());
  responder(id)(JsonObject()
                    .add("protocolVersion", version_)
                    .add("capabilities", JsonObject().add("tools", JsonObject().add("listChanged", true)))
                    .add("serverInfo", JsonObject().add("name", "sandboxd").add("version", version()))
                    .str());
}

// A wrong argument is the tool's error, which a model gets to read. Only a malformed call is the protocol's.
void McpServer::call_tool(const std::string& id, Members& params) {
  if (const std::string name = json_string(params["name"]).value_or(""); name != kToolName) {
    return respond(id, error_message(id, kInvalidParams,
                                     text(R"(there is no tool "{}", only {})", start_of(name), kToolName)));
  }
  const std::string_view arguments = params["arguments"].empty() ? "{}" : params["arguments"];
  if (!arguments.starts_with('{'))
    return respond(id, error_message(id, kInvalidParams, "arguments must be an object"));
  const auto job = tool_.call(arguments, responder(id));
  if (const auto request = open_.find(id); request != open_.end()) request->second.job = job;
  if (tool_.take_list_changed()) send_(R"({"jsonrpc":"2.0","method":"notifications/tools/list_changed"})");
}

// The request may be unknown, or answered already.
void McpServer::cancel(const std::string& id) {
  const auto request = open_.extract(id);
  if (!request) return;
  if (const auto job = request.mapped().job.lock()) cancel_job(client_, *job);
}

JavascriptTool::Respond McpServer::responder(const std::string& id) {
  return [this, id](std::string_view result) {
    respond(id,
            JsonObject().add("jsonrpc", "2.0").add("id", RawJson{id}).add("result", RawJson{result}).str());
  };
}

void McpServer::respond(const std::string& id, std::string_view message) {
  if (const auto request = open_.extract(id)) (*request.mapped().route)(message);
}

std::string McpServer::error_message(std::string_view id, int code, std::string_view reason) const {
  JsonObject message;
  message.add("jsonrpc", "2.0");
  if (!id.empty() || version_ < kFirstVersionWithoutNullIds)
    message.add("id", RawJson{id.empty() ? "null" : id});
  return message.add("error", JsonObject().add("code", code).add("message", reason)).str();
}

}  // namespace sandboxd::cli
