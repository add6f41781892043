#include "clients/sandboxctl/mcp/wrapping/wrapped_server.h"

#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/mcp/protocol.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "ipc/json/scanner.h"

namespace sandboxd::cli {
namespace {

constexpr int kMostPages = 1000;
// The daemon refuses a whole list for one entry that is too large.
constexpr std::size_t kLongestDetail = 64 * kKiB;

std::unexpected<JsonObject> tool_error(std::string_view message) {
  return std::unexpected(JsonObject().add("message", message));
}

WrappedTool read_tool(std::string_view json) {
  JsonMembers members = json_member_map(json);
  WrappedTool tool{json_string(members["name"]).value_or("")};
  if (const auto description = json_string(members["description"]))
    tool.details.add("description", utf8_prefix(*description, kLongestDetail / 4));
  for (const char* key : {"inputSchema", "outputSchema"}) {
    if (members[key].starts_with('{') && members[key].size() <= kLongestDetail)
      tool.details.add(key, RawJson{members[key]});
  }
  return tool;
}

// What a script gets: the structured content, or else the text, or the blocks where not all are text.
std::expected<std::string, JsonObject> value_of(std::string_view json) {
  JsonMembers result = json_member_map(json);
  if (json_string(result["resultType"]).value_or("complete") != "complete")
    return tool_error("The tool wants input from the user, which a script cannot give.");
  const auto blocks = json_elements(result["content"]).value_or(std::vector<std::string_view>());
  std::vector<std::string> texts;
  for (const std::string_view block : blocks) {
    JsonMembers members = json_member_map(block);
    if (json_string(members["type"]) == "text") texts.push_back(json_string(members["text"]).value_or(""));
  }
  if (result["isError"] == "true") return tool_error(texts.empty() ? "The tool failed." : join(texts, "\n"));
  if (const std::string_view value = result["structuredContent"]; !value.empty() && value != "null")
    return std::string(value);
  return texts.size() == blocks.size() ? quote_json(join(texts, "\n")) : std::string(result["content"]);
}

}  // namespace

// `initialize` comes first, since every server answers it. Older ones may ignore `server/discover`, or exit.
void WrappedServer::start() {
  auto child = spawn_piped(entry_.command);
  if (!child) return give_up(child.error());
  process_ = std::make_unique<ServerProcess>(std::move(*child));
  is_stateless_ = false;
  ask("initialize",
      JsonObject()
          .add("protocolVersion", mcp::kHandshakeVersions.front())
          .add("capabilities", JsonObject())
          .add("clientInfo", mcp::implementation()),
      std::bind_front(&WrappedServer::on_initialized, this));
}

void WrappedServer::on_initialized(const Response& response) {
  if (!process_) return;
  if (response) {
    const std::string version = JsonValue(*response)["protocolVersion"].string();
    if (!std::ranges::contains(mcp::kHandshakeVersions, version))
      return give_up(text("its version of the protocol, \"{}\", is unknown", version));
    process_->to_server().add(mcp::notification("notifications/initialized", {}));
    return on_ready();
  }
  is_stateless_ = true;
  ask("server/discover", {}, [this, refusal = response.error()["message"].string()](const Response& found) {
    if (!process_) return;
    if (!std::ranges::contains(JsonValue(found.value_or("{}"))["supportedVersions"].strings(),
                               mcp::kStatelessVersion))
      return give_up("it refused to initialize: " + refusal);
    ask("subscriptions/listen", JsonObject().add("notifications", JsonObject().add("toolsListChanged", true)),
        [](const Response&) {});
    on_ready();
  });
}

void WrappedServer::on_ready() {
  is_ready_ = true;
  list_tools(std::nullopt, {}, 1);
  for (auto& [id, request] : requests_) {
    if (auto params = std::exchange(request.unsent_params, std::nullopt))
      send(id, "tools/call", std::move(*params));
  }
}

void WrappedServer::list_tools(const std::optional<std::string>& cursor, std::vector<WrappedTool> found,
                               int page) {
  requests_.erase(listing_id_);
  ask("tools/list", JsonObject().add_present("cursor", cursor),
      [this, found = std::move(found), page](const Response& response) mutable {
        if (!process_) return;
        if (!response) return give_up("it did not list its tools: " + response.error()["message"].string());
        JsonMembers result = json_member_map(*response);
        for (const std::string_view json :
             json_elements(result["tools"]).value_or(std::vector<std::string_view>())) {
          WrappedTool tool = read_tool(json);
          if (!entry_.tools || std::ranges::contains(*entry_.tools, tool.name))
            found.push_back(std::move(tool));
        }
        if (auto next = json_string(result["nextCursor"]); next && !next->empty()) {
          if (page == kMostPages) return give_up(text("its list of tools has over {} pages", kMostPages));
          return list_tools(next, std::move(found), page + 1);
        }
        for (const std::string& wanted : entry_.tools.value_or(std::vector<std::string>())) {
          if (!std::ranges::contains(found, wanted, &WrappedTool::name))
            print_warning(text("the server \"{}\" has no tool \"{}\"", name(), wanted));
        }
        tools_ = std::move(found);
        has_listed_ = true;
        trouble_.clear();
        on_change_();
      });
  listing_id_ = last_id_;
}

void WrappedServer::stop_expecting(const std::string& reason) {
  print_warning(text("the server \"{}\" is not available: {}", name(), reason));
  if (has_listed_) return;
  trouble_ = reason;
  on_change_();
}

void WrappedServer::close_input() {
  if (process_) process_->close_input();
}

std::function<void()> WrappedServer::call(const std::string& tool, std::string_view arguments,
                                          const Client::ToolReply& reply) {
  const std::int64_t id = ++last_id_;
  auto params = JsonObject().add("name", tool).add("arguments", RawJson{arguments});
  Request& request = requests_[id];
  request.handler = [reply](const Response& response) {
    if (response) return reply(value_of(*response));
    const JsonValue& error = response.error();
    // The daemon would read a JSON-RPC code as being about us, and -32601 ends the job.
    const bool is_ours = error["code"].if_string().has_value();
    reply(std::unexpected(JsonObject()
                              .add("code", is_ours ? error["code"].string()
                                           : error["code"].integer() == mcp::kInvalidParams
                                               ? "INVALID_ARGUMENTS"
                                               : "MCP_ERROR")
                              .add("message", error["message"].string())));
  };
  if (is_ready_) {
    send(id, "tools/call", std::move(params));
  } else {
    request.unsent_params = std::move(params);
    if (!process_) start();
  }
  if (!requests_.contains(id)) return nullptr;
  return [this, id] {
    const auto open = requests_.extract(id);
    if (open && !open.mapped().unsent_params)
      process_->to_server().add(mcp::notification(mcp::kCancelled, JsonObject().add("requestId", id)));
  };
}

void WrappedServer::ask(std::string_view method, JsonObject params, Handler handler) {
  requests_[++last_id_].handler = std::move(handler);
  send(last_id_, method, std::move(params));
}

void WrappedServer::send(std::int64_t id, std::string_view method, JsonObject params) {
  if (is_stateless_) {
    params.add("_meta", JsonObject()
                            .add(mcp::kVersionKey, mcp::kStatelessVersion)
                            .add(mcp::kClientCapabilitiesKey, JsonObject())
                            .add(mcp::kClientInfoKey, mcp::implementation()));
  }
  process_->to_server().add(mcp::envelope().add("id", id).add("method", method).add("params", params).str());
}

std::array<pollfd, 2> WrappedServer::interests() {
  if (!process_) return {pollfd{.fd = -1}, pollfd{.fd = -1}};
  return {process_->to_server().interest(), process_->from_server().interest()};
}

void WrappedServer::advance(int output_events, int input_events) {
  if (process_ && input_events != 0) {
    if (const auto read = process_->from_server().read(); !read) return give_up(read.error());
    while (const auto line = process_ ? process_->from_server().take() : std::nullopt) receive(*line);
    if (process_ && process_->from_server().has_ended()) give_up(process_->end());
  }
  if (process_ && output_events != 0 && !process_->to_server().write()) give_up(process_->end());
}

void WrappedServer::receive(std::string_view line) {
  line = trim(line);
  if (line.empty()) return;
  if (!line.starts_with('{') || !check_json(line)) {
    if (!std::exchange(has_written_junk_, true))
      print_warning(
          text("the server \"{}\" wrote a line that is no message: {}", name(), utf8_prefix(line, 200)));
    return;
  }
  JsonMembers message = json_member_map(line);
  const auto method = json_string(message["method"]);
  if (!method) {
    const auto request = requests_.extract(parse_integer(message["id"]).value_or(0));
    if (!request) return;
    const bool has_failed = message["error"].starts_with('{');
    request.mapped().handler(has_failed ? Response(std::unexpect, message["error"]) : message["result"]);
  } else if (!message["id"].empty()) {
    JsonObject response = mcp::envelope().add("id", RawJson{message["id"]});
    method == "ping"
        ? response.add("result", JsonObject())
        : response.add("error", mcp::error(mcp::kMethodNotFound, "this client only calls tools"));
    process_->to_server().add(response.str());
  } else if (method == mcp::kToolsChanged && is_ready_) {
    list_tools(std::nullopt, {}, 1);
  }
}

void WrappedServer::give_up(const std::string& reason) {
  process_.reset();
  is_ready_ = false;
  const JsonValue error(JsonObject()
                            .add("code", "SERVER_UNAVAILABLE")
                            .add("message", text("The server \"{}\" is not available: {}.", name(), reason))
                            .str());
  for (const auto& [id, request] : std::exchange(requests_, {})) request.handler(std::unexpected(error));
  stop_expecting(reason);
}

}  // namespace sandboxd::cli
