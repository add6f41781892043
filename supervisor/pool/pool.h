#pragma once

#include <list>
#include <optional>
#include <string>

#include "supervisor/pool/template_process.h"
#include "supervisor/process/keeper.h"

namespace sandboxd {

// All of it outlives the pools.
struct PoolContext : Context {
  Children& children;
  Workers& workers;
  Account account;
};

// One profile's template, and the warm workers forked from it.
class Pool {
 public:
  // `on_change` is called when a worker has become warm, or trouble() may have changed.
  Pool(const PoolContext& context, std::string profile, Callback on_change);
  // Call it before destroying a pool while the daemon goes on, for those who wait for its template.
  void shut_down();

  // For a profile that starts on first use. Does nothing if it is running.
  void start();
  void when_started(Keeper::Done done);

  // Starts a new template. Its workers replace the warm ones once it is ready.
  void renew(Keeper::Done done) { templates_.renew(std::move(done)); }

  // Call it first, and whenever the configuration has changed.
  void follow_config();

  // There must be a warm one.
  Lease take();

  // How many jobs could start now, if only there were workers.
  void set_demand(std::size_t jobs);

  // Why no worker can start, if that is so.
  std::optional<std::string> trouble() const;

  bool is_running() const { return templates_.is_running(); }
  // Whether workers are known to start, and as many are warm as should be.
  bool is_full() const { return is_proven_ && warm_.size() >= wanted_warm(); }

  const std::string& profile() const { return profile_; }
  std::size_t warm_count() const { return warm_.size(); }
  const Keeper& templates() const { return templates_; }
  // From the latest template that became ready.
  const std::optional<TemplateFacts>& facts() const { return facts_; }

 private:
  class Member;
  using Members = std::list<Member>;

  // A worker that is starting or warm.
  class Member final : public WorkerListener {
   public:
    Member(Pool& owner, Lease worker, Clock::time_point due)
        : pool(owner), lease(std::move(worker)), deadline(due) {
      lease.listen(*this, WorkerState::Starting);
    }

    std::optional<std::int64_t> permit(const Frame& frame) const override;
    void on_frame(Frame frame) override;
    void on_broken_protocol(const std::string& what) override;
    void on_death(const Death& death) override { pool.on_death(*this, death); }

    Pool& pool;
    Lease lease;
    Members::iterator position;
    Clock::time_point deadline;
    bool is_warm = false;
    // Why it failed, where that is known.
    std::string fault;
  };

  std::vector<std::string> template_command() const;
  // Null while there is none.
  TemplateProcess* source() const { return static_cast<TemplateProcess*>(templates_.ready()); }
  void on_warm(Member& member);
  // Each destroys `member`.
  void on_death(Member& member, const Death& death);
  void on_lost_warm(Member& member, const std::string& what);
  void on_new_template();
  std::size_t wanted_warm() const;
  void refill();
  void retire_warm_beyond(std::size_t count);
  void replace_slow_starters();
  void on_failed_start(const std::string& reason);

  PoolContext context_;
  std::string profile_;
  Callback on_change_;
  // Oldest first.
  Members starting_;
  Members warm_;
  std::size_t demand_ = 0;
  Clock::time_point hurry_until_;
  bool is_proven_ = false;
  std::optional<TemplateFacts> facts_;
  std::optional<std::string> start_trouble_;
  Backoff backoff_;
  Timer deferred_refill_;
  Timer retry_;
  Timer start_deadline_;
  Keeper templates_;
};

}  // namespace sandboxd
