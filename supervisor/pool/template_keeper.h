#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "policy/config/config.h"
#include "supervisor/log/logger.h"
#include "supervisor/pool/template_process.h"
#include "supervisor/process/backoff.h"

namespace sandboxd {

// What every pool works with. All of it outlives the pools.
struct PoolContext {
  EventLoop& loop;
  Children& children;
  Workers& workers;
  Logger& log;
  const Config& config;
  Account account;
};

// Keeps one profile supplied with a template: it restarts one that dies, with back-off and for ever, and
// renews one that is old. A template serves until its successor is ready.
class TemplateKeeper {
 public:
  struct Handlers {
    // A new template has taken over.
    Callback on_ready;
    // trouble() has changed.
    Callback on_trouble;
  };

  TemplateKeeper(const PoolContext& context, std::string profile, Handlers handlers);
  // Tells those who wait for a template that none will come.
  void dismiss();

  // Starts a template, to be the first or to take over. `done` hears how that attempt went.
  using Done = std::function<void(const Result<>&)>;
  void renew(Done done = nullptr);

  // Says, at once if it can, whether there is a template.
  void when_started(Done done);

  // Renews, unless the latest template was started as the configuration now says.
  void follow_config();

  bool is_running() const { return !command_.empty(); }

  // Null while there is none.
  TemplateProcess* ready() const { return serving_.get(); }
  const TemplateProcess* starting() const { return starting_.get(); }

  // Why the last start failed, until one succeeds. A single death is no trouble: the restart comes at once.
  const std::optional<std::string>& trouble() const { return trouble_; }

 private:
  std::vector<std::string> configured_command() const;
  void report(const Result<>& result);
  void take_over();
  void on_lost(std::unique_ptr<TemplateProcess>& lost, const std::string& reason);
  void retry(const std::string& reason, bool never_served);

  PoolContext context_;
  std::string profile_;
  Handlers handlers_;
  // The program and its arguments.
  std::vector<std::string> command_;
  std::vector<Done> awaiting_;
  std::unique_ptr<TemplateProcess> serving_;
  std::unique_ptr<TemplateProcess> starting_;
  Clock::time_point serving_since_;
  std::optional<std::string> trouble_;
  Backoff backoff_;
  Timer renewal_;
};

}  // namespace sandboxd
