#include "clients/sandboxctl/mcp/stdio_loop.h"

#include <sys/timerfd.h>

#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/mcp/server.h"

namespace sandboxd::cli {
namespace {

// Runs for a second.
class Timer {
 public:
  bool is_usable() const { return static_cast<bool>(descriptor_); }
  pollfd interest() const { return {.fd = is_set_ ? descriptor_.get() : -1, .events = POLLIN}; }

  void set_unless_running() {
    constexpr itimerspec kSecond{.it_value = {.tv_sec = 1}};
    if (!std::exchange(is_set_, true)) ::timerfd_settime(descriptor_.get(), 0, &kSecond, nullptr);
  }

  // Takes what poll found for `interest`.
  bool has_expired(const pollfd& ready) { return ready.revents != 0 && std::exchange(is_set_, false); }

 private:
  Descriptor descriptor_{::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)};
  bool is_set_ = false;
};

Result<> run_loop(Client& client, WrappedServers& wrapped, McpServer& server, PipeOutput& output) {
  // Once stdin has closed: long enough for `echo ... | sandboxctl mcp`, and over before a client sends
  // SIGTERM.
  Timer grace;
  Timer tick;
  if (!grace.is_usable() || !tick.is_usable()) return system_failure("timerfd_create");
  LineInput input;
  while (!input.has_ended() || !server.is_idle() || !output.is_empty()) {
    if (server.has_progress() || wrapped.is_starting()) tick.set_unless_running();
    std::vector ready{client.interest(), output.interest(), input.interest(), grace.interest(),
                      tick.interest()};
    const std::size_t own = ready.size();
    wrapped.add_interests(ready);
    RETURN_IF_FAILED(wait_for(ready));
    // Peers come before the agent, so that no call is sent to one that has gone.
    wrapped.advance(std::span(ready).subspan(own));
    client.advance(ready[0].revents);
    if (const auto written = ready[1].revents != 0 ? output.write() : Result<>(); !written)
      return failure("stdout: {}", written.error());
    if (ready[2].revents != 0) {
      if (const auto read = input.read(); !read) server.refuse(read.error());
      while (const auto line = input.take()) server.receive(*line);
      if (input.has_ended()) {
        server.end_subscriptions();
        grace.set_unless_running();
      }
    }
    if (grace.has_expired(ready[3])) server.stop();
    if (tick.has_expired(ready[4])) {
      wrapped.tick();
      // Progress must not pile up for an agent that does not read.
      if (output.is_empty()) server.send_progress();
    }
    server.announce_changes();
  }
  return {};
}

}  // namespace

Result<> serve_mcp(const CommonOptions& common, const ToolOptions& options,
                   std::vector<ServerEntry> servers) {
  // However the server ends, a closed stdout included, its sessions are closed first.
  const DeferredInterrupts interrupts;
  std::signal(SIGPIPE, SIG_IGN);
  PipeOutput output(STDOUT_FILENO);
  WrappedServers wrapped(std::move(servers));
  Client client(common, options.terms.settings);
  Toolbox toolbox(client, wrapped, options);
  McpServer server(client, toolbox, [&output](std::string_view message) { output.add(message); });
  auto served = run_loop(client, wrapped, server, output);
  server.stop();
  client.finish();
  return served;
}

}  // namespace sandboxd::cli
