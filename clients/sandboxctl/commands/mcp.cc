#include <sys/timerfd.h>

#include <climits>

#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/input/line_input.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/mcp/server.h"

namespace sandboxd::cli {
namespace {

// Once stdin has closed: long enough for `echo ... | sandboxctl mcp`, and over before a client sends SIGTERM.
constexpr itimerspec kGrace{.it_value = {.tv_sec = 1}};

// Stdout, written only as fast as it is read, so that a client that is busy writing is still heard.
class Output {
 public:
  void add(std::string_view message) { (unsent_ += message) += '\n'; }
  bool is_empty() const { return unsent_.empty(); }
  pollfd interest() const { return {.fd = is_empty() ? -1 : STDOUT_FILENO, .events = POLLOUT}; }

  // A pipe that poll calls writable has room for PIPE_BUF bytes.
  Result<> write() {
    const ssize_t count =
        ::write(STDOUT_FILENO, &unsent_[sent_], std::min<std::size_t>(unsent_.size() - sent_, PIPE_BUF));
    if (count < 0) return errno == EINTR || errno == EAGAIN ? Result<>() : system_failure("stdout");
    sent_ += static_cast<std::size_t>(count);
    if (sent_ == unsent_.size()) unsent_.erase(0, std::exchange(sent_, 0));
    return {};
  }

 private:
  std::string unsent_;
  std::size_t sent_ = 0;
};

Result<> serve_stdio(Client& client, McpServer& server, Output& output) {
  const Descriptor grace(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
  if (!grace) return system_failure("timerfd_create");
  LineInput input;
  while (!input.has_ended() || !server.is_idle() || !output.is_empty()) {
    std::array ready{client.interest(), output.interest(), input.interest(),
                     pollfd{.fd = server.is_idle() ? -1 : grace.get(), .events = POLLIN}};
    RETURN_IF_FAILED(wait_for(ready));
    // The daemon comes first, so that no call is sent on a connection that it has closed.
    client.advance(ready[0].revents);
    if (ready[1].revents != 0) RETURN_IF_FAILED(output.write());
    if (ready[2].revents != 0) {
      if (const auto read = input.read(); !read) server.refuse(read.error());
      while (const auto line = input.take()) server.receive(*line);
      if (input.has_ended()) ::timerfd_settime(grace.get(), 0, &kGrace, nullptr);
    }
    if (ready[3].revents != 0) server.stop();
  }
  return {};
}

class McpCommand : public Command {
 public:
  Usage usage() override {
    std::vector<Option> options{
        {"--session", &keeps_state_, "", "Keep variables and files from call to call"},
        {"--max-output", &max_output_, "SIZE",
         "How much of a result and its log a model gets; default 16KB"}};
    session_.add_to(options);
    return {"mcp", "Serve the tool run_javascript to an agent, by MCP on stdio", std::move(options),
            "--workspace and --idle-timeout imply --session."};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    const auto terms = session_.parse();
    if (!terms) return usage_fault(terms.error());
    const auto max_output = parse_size(max_output_.value_or("16KB"));
    if (!max_output) return usage_fault("--max-output: " + max_output.error());
    if (*max_output < kKiB) return usage_fault("--max-output: it must be at least 1KB");

    // However the server ends, a closed stdout included, its sessions are closed first.
    const DeferredInterrupts interrupts;
    std::signal(SIGPIPE, SIG_IGN);
    Output output;
    Client client(common, terms->settings);
    McpServer server(client,
                     {.terms = *terms,
                      .keeps_state = keeps_state_ || session_.needs_session(),
                      .has_workspace = session_.has_workspace(),
                      .max_output_bytes = static_cast<std::size_t>(*max_output)},
                     [&output](std::string_view message) { output.add(message); });
    const auto served = serve_stdio(client, server, output);
    server.stop();
    client.finish();
    RETURN_IF_FAILED(served);
    return ExitStatus::Success;
  }

 private:
  bool keeps_state_ = false;
  std::optional<std::string> max_output_;
  SessionOptions session_;
};

}  // namespace

std::unique_ptr<Command> make_mcp_command() {
  return std::make_unique<McpCommand>();
}

}  // namespace sandboxd::cli
