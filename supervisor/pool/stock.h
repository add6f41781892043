#pragma once

#include <list>
#include <optional>
#include <string>

#include "supervisor/pool/templates.h"

namespace sandboxd {

// One profile's workers of one kind that have had no job: those that are warm, and those on their way.
class Stock {
 public:
  // `on_change` is called when a worker has become warm, or trouble() may have changed.
  Stock(const PoolContext& context, std::string profile, WorkerKind kind, Templates& templates,
        Callback on_change);

  // There must be a warm one.
  Lease take();

  // How many jobs could start now, if only there were workers.
  void set_demand(std::size_t jobs);
  // Whenever the configuration has changed.
  void follow_config();
  // Replaces every worker, for a new template.
  void restock();

  // Why its workers do not start, if that is so.
  const std::optional<std::string>& trouble() const { return trouble_; }
  // Whether workers are known to start, and as many are warm as should be.
  bool is_full() const { return is_proven_ && warm_.size() >= wanted_warm(); }
  std::size_t warm_count() const { return warm_.size(); }

 private:
  class Member;
  using Members = std::list<Member>;

  // A worker that is starting or warm.
  class Member final : public WorkerListener {
   public:
    Member(Stock& owner, Lease worker, Clock::time_point due)
        : stock(owner), lease(std::move(worker)), deadline(due) {
      lease.listen(*this, WorkerState::Starting);
    }

    std::optional<std::int64_t> permit(const Frame& frame) const override;
    void on_frame(Frame frame) override;
    void on_broken_protocol(const std::string& what) override;
    void on_death(const Death& death) override { stock.on_death(*this, death); }

    Stock& stock;
    Lease lease;
    Members::iterator position;
    Clock::time_point deadline;
    bool is_warm = false;
    // Why it failed, where that is known.
    std::string fault;
  };

  void on_warm(Member& member);
  // Each destroys `member`.
  void on_death(Member& member, const Death& death);
  void on_lost_warm(Member& member, const std::string& what);
  std::size_t wanted_warm() const;
  ForkRequest fork_request() const;
  void refill();
  void retire_warm_beyond(std::size_t count);
  void replace_slow_starters();
  void on_failed_start(const std::string& reason);

  PoolContext context_;
  std::string profile_;
  WorkerKind kind_;
  Templates& templates_;
  Callback on_change_;
  // Oldest first.
  Members starting_;
  Members warm_;
  std::size_t demand_ = 0;
  Clock::time_point hurry_until_;
  bool is_proven_ = false;
  std::optional<std::string> trouble_;
  Backoff backoff_;
  Timer deferred_refill_;
  Timer retry_;
  Timer start_deadline_;
};

}  // namespace sandboxd
