#pragma once

#include "clients/sandboxctl/mcp/tool.h"

namespace sandboxd::cli {

// The Model Context Protocol, from the lines that a client sends to the lines that it is sent.
// Keep it until the daemon's client has finished.
class McpServer {
 public:
  using Send = std::function<void(std::string_view message)>;

  McpServer(Client& client, ToolOptions options, Send send)
      : client_(client), tool_(client, std::move(options)), send_(std::move(send)) {}

  void receive(std::string_view line);
  // Answers a line that could not be read.
  void refuse(std::string_view reason);

  bool is_idle() const { return open_.empty(); }
  // Aborts every job, and closes every session.
  void stop();

 private:
  // Ids and `data` pass through as they were written, so a message is split and not parsed. A member that is
  // missing reads as empty.
  using Members = std::map<std::string, std::string_view>;

  // Where a request's response goes.
  using Route = std::shared_ptr<Send>;

  struct OpenRequest {
    Route route;
    std::weak_ptr<Job> job;
  };

  void receive_batch(const std::vector<std::string_view>& messages);
  void receive_message(std::string_view json, const Route& route);
  void serve(const std::string& id, const std::string& method, Members& params);
  void initialize(const std::string& id, Members& params);
  void call_tool(const std::string& id, Members& params);
  void cancel(const std::string& id);

  JavascriptTool::Respond responder(const std::string& id);
  void respond(const std::string& id, std::string_view message);
  // An empty `id` is one that could not be read.
  std::string error_message(std::string_view id, int code, std::string_view reason) const;

  Client& client_;
  JavascriptTool tool_;
  Send send_;
  std::string version_;
  // By the id as JSON.
  std::map<std::string, OpenRequest> open_;
};

}  // namespace sandboxd::cli
