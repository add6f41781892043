#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "policy/config/config.h"

namespace sandboxd {

// One party's share of the pool: a caller's, or one of its tenants'.
struct Share {
  ShareRules rules;
  // Jobs that wait for a worker, and those that have one.
  std::int64_t queued = 0;
  std::int64_t queued_bytes = 0;
  std::int64_t active = 0;
  // Of the active: those that wait for a turn, and those that have one.
  std::int64_t runnable = 0;
  std::int64_t running = 0;

  // The rest is its FairGroup's.
  // CPU milliseconds used, over its weight, on the group's clock.
  double used = 0;
  // The part of `used` that was charged in advance, for turns that are not over.
  double advanced = 0;
  // What its next turn is expected to cost.
  double estimate = 1;
  bool was_served = false;
  std::uint64_t turn = 0;

  bool may_start_another() const { return rules.max_active == 0 || active < rules.max_active; }
  bool is_backlogged() const { return queued + runnable > 0; }
};

// Orders sibling shares by the CPU time that they have used, as weighted fair queueing orders flows by bytes.
// The group's clock shows what a share that always had a job queued would have used by now. A share that was
// idle joins at the clock, so it can neither save up nor shed a debt by going quiet or changing its name.
template <typename Key, typename Member>
class FairGroup {
 public:
  Member& member(const Key& key, const ShareRules& rules) {
    if (members_.size() >= sweep_at_) sweep();
    Member& share = members_[key];
    change(share, [&] { share.rules = rules; });
    return share;
  }

  // Those with jobs queued, the most deserving first.
  const auto& backlog() const { return backlog_; }

  void add_queued(Member& share, std::int64_t jobs, std::int64_t bytes) {
    change(share, [&] {
      if (!share.is_backlogged()) join(share);
      share.queued += jobs;
      share.queued_bytes += bytes;
    });
  }

  void add_runnable(Member& share, std::int64_t jobs) {
    change(share, [&] {
      if (!share.is_backlogged()) join(share);
      share.runnable += jobs;
    });
  }

  // A turn is charged in advance, or one share would take every core that frees before its first turn ends.
  // Gives the advance, for end().
  double start(Member& share) {
    change(share, [&] {
      clock_ = std::max(clock_, share.used);
      // A share held back by its cap may fall behind, but not without bound.
      share.used = std::max(share.used, clock_ - kLongestLagMs) + share.estimate / weight_of(share);
      share.advanced += share.estimate / weight_of(share);
      share.turn = ++turns_;
      share.was_served = true;
      ++share.running;
    });
    return share.estimate;
  }

  void end(Member& share, double advance_ms, double cost_ms) {
    change(share, [&] {
      share.used += (cost_ms - advance_ms) / weight_of(share);
      share.advanced = --share.running == 0 ? 0 : share.advanced - advance_ms / weight_of(share);
      share.estimate = (share.estimate + cost_ms) / 2;
      // What nobody else wanted is no debt.
      clock_ = backlog_.empty()
                   ? std::max(clock_, share.used)
                   : clock_ + cost_ms / static_cast<double>(backlog_weight_ + share.rules.weight);
    });
  }

 private:
  static constexpr double kLongestLagMs = 60'000;
  static constexpr std::size_t kMostIdleDebtors = 4096;

  struct MoreDeserving {
    bool operator()(const Member* one, const Member* other) const {
      return std::tie(one->used, one->running, one->turn) <
             std::tie(other->used, other->running, other->turn);
    }
  };

  static double weight_of(const Share& share) { return static_cast<double>(share.rules.weight); }

  // The order must not change under the set.
  void change(Member& share, const auto& edit) {
    if (share.is_backlogged()) {
      backlog_.erase(&share);
      backlog_weight_ -= share.rules.weight;
    }
    edit();
    if (share.is_backlogged()) {
      backlog_.insert(&share);
      backlog_weight_ += share.rules.weight;
    }
  }

  // It joins level with whoever has really used the least, so that it waits for one slot only. Those that
  // were never served do not count, or a stream of new names would hold the level down for ever.
  void join(Member& share) {
    double level = clock_;
    for (const Member* other : backlog_) {
      if (other->was_served) level = std::min(level, other->used - other->advanced);
    }
    if (share.used <= clock_ && share.running == 0) share.was_served = false;
    share.used = share.was_served ? std::max(share.used, level) : level;
    share.turn = ++turns_;
  }

  void sweep() {
    const bool forgives = members_.size() > kMostIdleDebtors + backlog_.size();
    std::erase_if(members_, [&](const auto& entry) {
      const Share& share = entry.second;
      return share.queued == 0 && share.active == 0 && (forgives || share.used <= clock_);
    });
    sweep_at_ = 2 * members_.size() + 64;
  }

  std::map<Key, Member> members_;
  std::set<Member*, MoreDeserving> backlog_;
  std::int64_t backlog_weight_ = 0;
  double clock_ = 0;
  std::uint64_t turns_ = 0;
  std::size_t sweep_at_ = 64;
};

}  // namespace sandboxd
