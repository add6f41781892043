#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "ipc/template_messages.h"
#include "supervisor/pool/workers.h"
#include "supervisor/process/children.h"

namespace sandboxd {

// What a template says of itself once it is warm and confined.
struct TemplateFacts {
  std::string v8_version;
  std::optional<std::string> namespaces_missing;
  // The names that a script will find.
  std::vector<std::string> globals;
  std::vector<std::string> libraries;
};

// The supervisor's handle on one template. Destroying it kills the template; its workers live on.
class TemplateProcess {
 public:
  struct Handlers {
    Callback on_ready;
    // The last call. The reason reads on from "the template ".
    std::function<void(const std::string& reason)> on_lost;
  };

  TemplateProcess(EventLoop& loop, Children& children, Handlers handlers);
  TemplateProcess(const TemplateProcess&) = delete;
  ~TemplateProcess();

  // `command` is the program and its arguments.
  Result<> start(const std::vector<std::string>& command, std::chrono::milliseconds patience);

  // The worker is adopted later, or dies.
  void fork(Workers::Unborn unborn, ForkRequest request);

  // Kills it, and has on_lost give this reason.
  void give_up(const std::string& reason);

  pid_t pid() const { return pid_; }
  bool is_ready() const { return facts_.has_value(); }
  const TemplateFacts& facts() const { return *facts_; }
  // Why the latest fork failed; empty if it did not.
  const std::string& fork_error() const { return fork_error_; }

 private:
  bool read_packet();
  void on_packet(TemplatePacket packet, std::string_view content);
  void accept_facts(std::string_view json);
  void on_exit(const Exit& exit);
  void fail_requests();

  EventLoop& loop_;
  Children& children_;
  Handlers handlers_;
  Descriptor socket_;
  std::optional<ReadWatch> watch_;
  std::optional<Stream> output_;
  Timer start_deadline_;
  pid_t pid_ = 0;
  std::optional<TemplateFacts> facts_;
  std::deque<Worker*> requested_;
  std::string fork_error_;
  std::string reason_;
  std::string last_output_;
};

}  // namespace sandboxd
