#pragma once

#include "clients/sandboxctl/daemon/client.h"
#include "clients/sandboxctl/io/json_members.h"
#include "clients/sandboxctl/mcp/wrapping/server_list.h"
#include "clients/sandboxctl/mcp/wrapping/server_process.h"

namespace sandboxd::cli {

struct WrappedTool {
  std::string name;
  // Its description and schemas, as members of an entry of the daemon's `tools`.
  JsonObject details;
};

// An MCP client of one other server. One that has ended is started again by the next call.
class WrappedServer {
 public:
  // `on_change` is called when `tools` or `trouble` may have changed.
  WrappedServer(ServerEntry entry, std::function<void()> on_change)
      : entry_(std::move(entry)), on_change_(std::move(on_change)) {}

  const std::string& name() const { return entry_.name; }
  const std::vector<WrappedTool>& tools() const { return tools_; }
  // Why it has given no list yet. Empty while it is still expected, and once it has.
  const std::string& trouble() const { return trouble_; }
  bool is_expected() const { return !has_listed_ && trouble_.empty(); }

  void start();
  // It is no longer waited for, though its list is still taken if it comes.
  void stop_expecting(const std::string& reason);
  void close_input();

  // As `Client::ToolHandler`.
  std::function<void()> call(const std::string& tool, std::string_view arguments,
                             const Client::ToolReply& reply);

  std::array<pollfd, 2> interests();
  void advance(int output_events, int input_events);

 private:
  // The `result`, or else the `error`.
  using Response = std::expected<std::string_view, JsonValue>;
  using Handler = std::function<void(const Response&)>;

  struct Request {
    Handler handler;
    // Of a call that waits for the server to be ready.
    std::optional<JsonObject> unsent_params;
  };

  void ask(std::string_view method, JsonObject params, Handler handler);
  void send(std::int64_t id, std::string_view method, JsonObject params);
  void on_initialized(const Response& response);
  void on_ready();
  void list_tools(const std::optional<std::string>& cursor, std::vector<WrappedTool> found, int page);
  void receive(std::string_view line);
  void give_up(const std::string& reason);

  ServerEntry entry_;
  std::function<void()> on_change_;
  std::unique_ptr<ServerProcess> process_;
  bool is_stateless_ = false;
  bool is_ready_ = false;
  bool has_listed_ = false;
  bool has_written_junk_ = false;
  std::string trouble_;
  std::vector<WrappedTool> tools_;
  std::int64_t last_id_ = 0;
  // The request for the next page of the latest listing.
  std::int64_t listing_id_ = 0;
  std::map<std::int64_t, Request> requests_;
};

}  // namespace sandboxd::cli
