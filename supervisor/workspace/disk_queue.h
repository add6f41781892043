#pragma once

#include <list>
#include <string>

#include "supervisor/model/fair_group.h"

namespace sandboxd {

// Whose share of the disk a task draws on.
struct DiskUser {
  std::string caller;
  std::string tenant;
  ShareRules caller_rules;
  ShareRules tenant_rules;
};

// The tasks that want a turn at the disk, and the order in which they get one: fair by time between callers,
// then between a caller's tenants, and in rotation within a tenant.
class DiskQueue {
  struct Tenant;
  struct User;

 public:
  static constexpr int kTurns = 4;
  // A task that has begun keeps a thread until it ends, so nobody may have all of them.
  static constexpr int kMostBegun = 32;
  static constexpr int kMostBegunOfCaller = 24;
  static constexpr int kMostBegunOfTenant = 8;

  // A task derives from this.
  class Entry {
   public:
    bool has_begun() const { return has_begun_; }

   private:
    friend DiskQueue;
    User* user_ = nullptr;
    Tenant* tenant_ = nullptr;
    bool has_begun_ = false;
    double user_advance_ms_ = 0;
    double tenant_advance_ms_ = 0;
  };

  void add(Entry& entry, const DiskUser& user);

  // Null if no turn is free, or nobody may have it. The last is kept for a tenant that has none, since some
  // steps cannot be cut short.
  Entry* next(bool may_begin) const;
  void start_turn(Entry& entry);
  // It goes behind its tenant's others.
  void pause(Entry& entry, double turn_ms);
  // For one that has a turn.
  void remove(Entry& entry, double turn_ms);

  int begun() const { return begun_; }
  bool is_idle() const { return users_.backlog().empty(); }
  // How many turns have gone to another tenant than the turn before.
  std::uint64_t handovers() const { return handovers_; }
  bool do_others_run_beside(const Entry& entry) const { return running_ > entry.tenant_->running; }

 private:
  struct Tenant : Share {
    std::list<Entry*> waiting;
    int begun = 0;
  };
  struct User : Share {
    FairGroup<std::string, Tenant> tenants;
    int begun = 0;
  };

  void count_wanting(const Entry& entry, int change);
  void end_turn(Entry& entry, double turn_ms);
  void count_begun(const Entry& entry, int change);

  FairGroup<std::string, User> users_;
  int running_ = 0;
  int begun_ = 0;
  // Only compared.
  const Tenant* last_served_ = nullptr;
  std::uint64_t handovers_ = 0;
};

}  // namespace sandboxd
