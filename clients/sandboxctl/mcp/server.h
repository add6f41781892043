#pragma once

#include "clients/sandboxctl/io/json_members.h"
#include "clients/sandboxctl/mcp/progress.h"
#include "clients/sandboxctl/mcp/toolbox.h"

namespace sandboxd::cli {

// The Model Context Protocol, from the lines that a client sends to the lines that it is sent.
// Keep it until the daemon's client has finished.
class McpServer {
 public:
  using Send = std::function<void(std::string_view message)>;

  McpServer(Client& client, Toolbox& toolbox, Send send)
      : client_(client), toolbox_(toolbox), send_(std::move(send)) {}

  void receive(std::string_view line);
  // Answers a line that could not be read.
  void refuse(std::string_view reason);

  // Call it after anything has happened.
  void announce_changes();
  // Call it every second or so, while `has_progress`. A client may give up on a call that is silent.
  void send_progress();
  bool has_progress() const;

  bool is_idle() const { return open_.empty(); }
  // These would otherwise stay open for ever.
  void end_subscriptions();
  // Aborts every job, and closes every session.
  void stop();

 private:
  // Where a request's response goes.
  using Route = std::shared_ptr<Send>;

  enum class Subscription : std::uint8_t { None, Silent, ToolChanges };

  struct OpenRequest {
    Route route;
    bool is_stateless = false;
    std::weak_ptr<Job> job;
    std::optional<Progress> progress;
    Subscription subscription = Subscription::None;
  };

  void receive_batch(const std::vector<std::string_view>& messages);
  void receive_message(std::string_view json, const Route& route);
  // The error for a request whose `_meta` names a version, if it cannot be served.
  static std::optional<JsonObject> check_meta(JsonMembers& meta);
  void serve(const std::string& id, const std::string& method, JsonMembers& params);
  void initialize(const std::string& id, JsonMembers& params);
  void subscribe(const std::string& id, JsonMembers& params);
  void list(const std::string& id, const std::string& method, JsonMembers& params);
  void read_resource(const std::string& id, JsonMembers& params);
  void call_tool(const std::string& id, JsonMembers& params);
  void cancel(const std::string& id);

  std::string version_of(const std::string& id) const;
  // Each does nothing for a request that has been cancelled. `ttl_ms` is for a result that may be cached.
  void succeed(const std::string& id, JsonObject result, std::optional<std::int64_t> ttl_ms = {});
  void fail(const std::string& id, const JsonObject& error);
  // An empty `id` is one that could not be read.
  std::string error_message(std::string_view id, const JsonObject& error) const;

  Client& client_;
  Toolbox& toolbox_;
  Send send_;
  // What `initialize` agreed on.
  std::string version_;
  bool has_stateless_client_ = false;
  bool has_handshake_client_ = false;
  // By the id as JSON.
  std::map<std::string, OpenRequest> open_;
};

}  // namespace sandboxd::cli
