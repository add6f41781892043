#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "ipc/template_messages.h"
#include "supervisor/pool/template_source.h"
#include "supervisor/pool/workers.h"
#include "supervisor/process/child.h"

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
class TemplateProcess final : public Child {
 public:
  TemplateProcess(EventLoop& loop, Children& children, TemplateSource source);
  ~TemplateProcess() override;

  // The worker is adopted later, or dies.
  void fork(Workers::PendingFork pending, ForkRequest request);
  // The forks that it was asked for, and has not answered.
  std::size_t backlog() const { return requested_.size(); }
  bool owes(const Worker* worker) const {
    return std::ranges::any_of(requested_, [&](const auto& each) { return each.get() == worker; });
  }

  // As it was just before the template read its files.
  const TemplateSource& source() const { return source_; }
  // Once it is ready.
  const TemplateFacts& facts() const { return facts_; }
  // Why the latest fork failed; empty if it did not.
  const std::string& fork_error() const { return fork_error_; }

 private:
  void on_packet(std::string_view bytes) override;
  void on_gone() override { fail_requests(); }
  void accept_facts(std::string_view json);
  void fail_requests();

  TemplateSource source_;
  TemplateFacts facts_;
  std::deque<std::shared_ptr<WorkerProcess>> requested_;
  std::string fork_error_;
};

}  // namespace sandboxd
