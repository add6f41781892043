#pragma once

#include <list>
#include <span>

#include "clients/sandboxctl/mcp/wrapping/wrapped_server.h"

namespace sandboxd::cli {

// The wrapped servers, whose tools a script has as `tools.SERVER.TOOL`.
class WrappedServers {
 public:
  // Starts them all.
  explicit WrappedServers(std::vector<ServerEntry> entries);
  WrappedServers(const WrappedServers&) = delete;
  WrappedServers& operator=(const WrappedServers&) = delete;
  ~WrappedServers();

  bool is_empty() const { return servers_.empty(); }

  // Once each has listed its tools, failed or taken too long. That may be at once.
  void when_started(std::function<void()> then);
  // Call it every second, while `is_starting`.
  void tick();
  bool is_starting() const;

  // The `tools` of `execute`, and of `describe`.
  JsonArray names() const;
  JsonArray entries() const;
  // A sentence for a model. Empty if nothing is wrapped.
  std::string summary() const;
  // Changes whenever one of those three does.
  std::uint64_t revision() const { return revision_; }

  // A `Client::ToolHandler`.
  std::function<void()> call(const std::string& name, std::string_view arguments,
                             const Client::ToolReply& reply);

  // `advance` takes what poll made of the entries that this added.
  void add_interests(std::vector<pollfd>& wanted);
  void advance(std::span<const pollfd> ready);

 private:
  struct Offer {
    WrappedServer* server;
    WrappedTool tool;
  };

  void on_change();

  std::list<WrappedServer> servers_;
  // By the name that scripts use.
  std::map<std::string, Offer> offers_;
  std::string last_listing_;
  std::uint64_t revision_ = 0;
  int seconds_waited_ = 0;
  std::vector<std::function<void()>> waiting_;
};

}  // namespace sandboxd::cli
