#pragma once

#include "clients/sandboxctl/daemon/notebook.h"
#include "clients/sandboxctl/options/session_options.h"

namespace sandboxd::cli {

constexpr std::string_view kToolName = "run_javascript";

struct ToolOptions {
  SessionTerms terms;
  bool keeps_state = false;
  bool has_workspace = false;
  std::size_t max_output_bytes = 0;
};

// The one tool. Keep it until the client has finished.
class JavascriptTool {
 public:
  // Takes the `result` of an MCP request.
  using Respond = std::function<void(std::string_view result)>;

  JavascriptTool(Client& client, ToolOptions options) : client_(client), options_(std::move(options)) {}

  // Answers `tools/list`, with less detail where there is no daemon to ask.
  void list(const Respond& respond);

  // Whether the last list lacked detail that a daemon can now give. It is true once.
  bool take_list_changed() { return client_.is_connected() && std::exchange(is_list_partial_, false); }

  // Answers `tools/call`. Gives the job, if there is one to cancel; a cancelled one gets no response.
  std::shared_ptr<Job> call(std::string_view arguments, const Respond& respond);

  void close_sessions();

 private:
  Notebook& notebook_for(const std::string& profile);

  Client& client_;
  ToolOptions options_;
  std::map<std::string, Notebook> notebooks_;
  bool is_list_partial_ = false;
};

}  // namespace sandboxd::cli
