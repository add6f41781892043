#pragma once

#include <optional>
#include <string>

#include "supervisor/pool/stock.h"
#include "supervisor/pool/trials.h"

namespace sandboxd {

// One profile's templates, and the warm workers forked from them.
class Pool {
 public:
  // `on_change` is called when a worker has become warm, or trouble() may have changed.
  Pool(const PoolContext& context, std::string profile, const Callback& on_change);
  // Call it before destroying a pool while the daemon goes on, for those who wait for its template.
  void shut_down() { templates_.first().dismiss("the profile was removed"); }

  // For a profile that starts on first use. Does nothing if it is running.
  void start();
  void when_started(Keeper::Done done);

  // Starts a new template. Its workers replace the warm ones once it is ready.
  void renew(Keeper::Done done) { templates_.first().renew(std::move(done)); }

  // Call it first, and whenever the configuration has changed. `trial` is null if the profile needed none.
  void follow_config(Trial* trial);
  // Remembers how a trial of the configuration in force went.
  void note(const Trial& trial);
  // Whether a template has loaded just this, and none has failed since.
  bool is_proven(const TemplateSource& source) const { return proven_ == source && !start_trouble(); }
  // Why a new template would not serve, if that is known. An old one may still.
  std::optional<std::string> fault() const;

  Stock& stock(WorkerKind kind) { return kind == WorkerKind::SingleUse ? single_use_ : rewindable_; }
  // As Stock::set_demand, and it starts the profile.
  void set_demand(WorkerKind kind, std::size_t jobs);

  // Why no worker can start, if that is so.
  std::optional<std::string> trouble(WorkerKind kind = WorkerKind::SingleUse) const;

  bool is_running() const { return templates_.all().front().is_running(); }
  bool is_full() const { return single_use_.is_full(); }

  const std::string& profile() const { return profile_; }
  std::size_t warm_count() const { return single_use_.warm_count(); }
  const Templates& templates() const { return templates_; }
  // From the latest template that became ready.
  const std::optional<TemplateFacts>& facts() const { return facts_; }
  // When its template or the configuration last changed.
  Clock::time_point renewed_at() const { return renewed_at_; }

 private:
  void on_new_template();
  const std::optional<std::string>& start_trouble() const { return templates_.all().front().trouble(); }

  const Config& config_;
  std::string profile_;
  Callback on_change_;
  std::optional<TemplateFacts> facts_;
  std::optional<TemplateSource> proven_;
  std::optional<std::string> failed_trial_;
  Clock::time_point renewed_at_;
  Templates templates_;
  Stock single_use_;
  Stock rewindable_;
};

}  // namespace sandboxd
