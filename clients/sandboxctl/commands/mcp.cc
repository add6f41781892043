#include "base/units.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/mcp/stdio_loop.h"

namespace sandboxd::cli {
namespace {

class McpCommand : public Command {
 public:
  Usage usage() override {
    std::vector<Option> options{
        {"--session", &keeps_state_, "", "Keep variables and files from call to call"},
        {"--max-output", &max_output_, "SIZE", "How much of a result and its log a model gets; default 16KB"},
        {"--wrap", &wrapped_, "NAME=COMMAND", "Start another MCP server, and give scripts its tools"},
        {"--wrap-file", &wrap_file_, "FILE", "The same for each of the mcpServers in a JSON file"}};
    session_.add_to(options);
    return {"mcp", "Give an agent tools that run code, by MCP on stdio", std::move(options),
            "The tools are run_javascript, run_python and run_shell. --workspace and --idle-timeout imply "
            "--session. Where a server is wrapped, --tool-wait is 1m by default."};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    auto servers = read_server_list(wrap_file_, wrapped_);
    if (!servers) return usage_fault(servers.error());
    // Other servers' tools take seconds, which would use up a script's own time.
    if (!servers->empty()) session_.limits().set_default("tool_wait", "1m");
    const auto terms = session_.parse();
    if (!terms) return usage_fault(terms.error());
    const auto max_output = parse_size(max_output_.value_or("16KB"));
    if (!max_output) return usage_fault("--max-output: " + max_output.error());
    if (*max_output < kKiB) return usage_fault("--max-output: it must be at least 1KB");

    RETURN_IF_FAILED(serve_mcp(common,
                               {.terms = *terms,
                                .keeps_state = keeps_state_ || session_.needs_session(),
                                .has_workspace = session_.has_workspace(),
                                .max_output_bytes = static_cast<std::size_t>(*max_output)},
                               std::move(*servers)));
    return ExitStatus::Success;
  }

 private:
  bool keeps_state_ = false;
  std::optional<std::string> max_output_;
  std::vector<std::string> wrapped_;
  std::optional<std::string> wrap_file_;
  SessionOptions session_{LimitOptions::Tools::Included};
};

}  // namespace

std::unique_ptr<Command> make_mcp_command() {
  return std::make_unique<McpCommand>();
}

}  // namespace sandboxd::cli
