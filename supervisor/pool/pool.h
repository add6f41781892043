#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "supervisor/pool/template_keeper.h"

namespace sandboxd {

// One profile's template, and the warm workers forked from it.
class Pool final : private WorkerHolder {
 public:
  // `on_change` is called when a worker has become warm, or trouble() may have changed.
  Pool(const PoolContext& context, std::string profile, Callback on_change);
  // Call it before destroying a pool while the daemon goes on.
  void shut_down();

  // For a profile that starts on first use. Does nothing if it is running.
  void start();
  void when_started(TemplateKeeper::Done done);

  // Starts a new template. Its workers replace the warm ones once it is ready.
  void renew(TemplateKeeper::Done done) { templates_.renew(std::move(done)); }

  // Call it first, and whenever the configuration has changed.
  void follow_config();

  // The caller must hand the worker to a holder at once. There must be a warm one.
  Worker& take();

  // How many jobs could start now, if only there were workers.
  void set_demand(std::size_t jobs);

  // Why no worker can start, if that is so.
  std::optional<std::string> trouble() const;

  bool is_running() const { return templates_.is_running(); }
  // Whether workers are known to start, and as many are warm as should be.
  bool is_full() const { return is_proven_ && warm_.size() >= wanted_warm(); }

  const std::string& profile() const { return profile_; }
  std::size_t warm_count() const { return warm_.size(); }
  const TemplateKeeper& templates() const { return templates_; }
  // From the latest template that became ready.
  const std::optional<TemplateFacts>& facts() const { return facts_; }

 private:
  struct Start {
    Clock::time_point deadline;
    // Why it failed, where that is known.
    std::string fault;
  };

  std::optional<std::int64_t> permit(const Worker& worker, FrameKind kind) const override;
  void on_frame(Worker& worker, Frame frame) override;
  void on_broken_protocol(Worker& worker, const std::string& what) override;
  void on_death(Worker& worker, const Death& death) override;

  void on_new_template();
  void retire_all();
  std::size_t wanted_warm() const;
  void refill();
  void retire_warm_beyond(std::size_t count);
  void replace_slow_starters();
  void on_failed_start(const std::string& reason);

  PoolContext context_;
  std::string profile_;
  Callback on_change_;
  std::unordered_map<Worker*, Start> starting_;
  std::deque<Worker*> warm_;
  std::size_t demand_ = 0;
  Clock::time_point hurry_until_;
  bool is_proven_ = false;
  std::optional<TemplateFacts> facts_;
  std::optional<std::string> start_trouble_;
  Backoff backoff_;
  Timer deferred_refill_;
  Timer retry_;
  Timer start_deadline_;
  TemplateKeeper templates_;
};

}  // namespace sandboxd
