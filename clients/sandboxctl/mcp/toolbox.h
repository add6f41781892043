#pragma once

#include "clients/sandboxctl/mcp/arguments.h"
#include "clients/sandboxctl/mcp/definition.h"
#include "clients/sandboxctl/mcp/notebooks.h"
#include "clients/sandboxctl/mcp/report.h"
#include "clients/sandboxctl/mcp/wrapping/wrapped_servers.h"

namespace sandboxd::cli {

// The tools that a model gets. Keep it until the client has finished.
class Toolbox {
 public:
  // `is_whole` is false where there was no daemon to ask for the details.
  using TakeList = std::function<void(const JsonArray& tools, bool is_whole)>;

  struct Call {
    std::string name;
    // A JSON object. It need not outlive `call`.
    std::string_view arguments;
    // The protocol's.
    std::string version;
    std::function<void(JsonObject result)> respond;
    // Null unless the client wants to hear of progress.
    Client::EventHandler on_log;
  };

  Toolbox(Client& client, WrappedServers& wrapped, ToolOptions options);

  std::vector<std::string_view> names() const;
  void list(std::string version, TakeList take);

  // Whether the last list is out of date, or lacked detail that a daemon can now give. It is true once.
  bool take_list_changed();

  // The tool must be one of `names`. Gives the job, if there is one to cancel; a cancelled one gets no
  // response.
  std::shared_ptr<Job> call(const Call& call);

  const Attachments& attachments() const { return attachments_; }
  void close_sessions() { notebooks_.close_all(); }

 private:
  void gather_facts(std::function<void(const SandboxFacts&)> then);
  void search(const Call& call);
  void run(const std::shared_ptr<Job>& job, ReportTerms terms, std::function<void(JsonObject)> respond);

  Client& client_;
  WrappedServers& wrapped_;
  ToolOptions options_;
  Notebooks notebooks_;
  Attachments attachments_;
  bool is_list_partial_ = false;
  // The wrapped servers' revision in the last list, unless the client has been told that it is stale.
  std::optional<std::uint64_t> listed_revision_;
};

}  // namespace sandboxd::cli
