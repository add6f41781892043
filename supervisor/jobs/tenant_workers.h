#pragma once

#include <array>
#include <list>
#include <string>
#include <unordered_map>
#include <vector>

#include "policy/reuse.h"
#include "supervisor/jobs/job.h"
#include "supervisor/model/context.h"
#include "supervisor/pool/idle_worker.h"
#include "supervisor/pool/worker_source.h"

namespace sandboxd {

// The workers of jobs with `isolation: "tenant"`. A worker that was taken over can fake its rewind, so each
// belongs for good to the key of its first job: see reuse_key_of.
//
// Such a worker costs more than an ordinary one and pays off only if its tenant comes back. So once a quarter
// of the places are taken, a tenant gets one only on coming back, and when all are, only if it came back
// sooner than the tenant that would lose its place.
class TenantWorkers {
 public:
  // Where a job's worker would come from now.
  enum class Plan : std::uint8_t {
    SingleUse,
    NewRewindable,
    // One of its tenant's is rewinding.
    Soon,
    Reuse,
  };

  struct Counts {
    std::uint64_t reused_jobs = 0;
    std::array<std::uint64_t, kRetirements.size()> retired{};
  };

  // `on_change` is called when a plan may no longer be Soon.
  TenantWorkers(const Context& context, WorkerSource& source, Callback on_change);

  Plan plan_for(const Job& job) const;
  static WorkerKind kind_for(Plan plan) {
    return plan == Plan::SingleUse ? WorkerKind::SingleUse : WorkerKind::Rewindable;
  }

  // For any job that needs a worker from the pool, and whose plan can be carried out. Sets its `reuse`.
  Lease lend(Job& job);
  // After any job. `worker` is empty unless it answered and lives.
  void take_back(Job& job, Lease worker, const std::optional<ReadyPart>& rewound);

  // Ends idle workers, the least recently used first, until they hold no more than `bytes` together.
  void hold_at_most(std::int64_t bytes);

  // The member `reuse` of `status` and `stats`.
  JsonObject describe() const;
  std::size_t size() const { return idle_.size() + busy_.size(); }
  const Counts& counts() const { return counts_; }

 private:
  struct Member;
  using Members = std::list<Member>;

  struct Tenant {
    // The last is the most recently used.
    std::vector<Members::iterator> ready;
    int rewinding = 0;
    int members = 0;
  };
  using Tenants = std::unordered_map<std::string, Tenant>;

  struct Member {
    enum class State : std::uint8_t { Busy, Rewinding, Ready };

    Member(TenantWorkers& owner, Tenants::value_type& its_tenant, const Job& first_job);

    Tenants::value_type& tenant;
    std::string profile;
    IdleWorker worker;
    Members::iterator position;
    State state = State::Busy;
    Clock::time_point taken_at = Clock::now();
    std::int64_t jobs = 0;
    // On the count of visits_.
    std::uint64_t last_visit = 0;
  };

  // When a key last had a job. Keys that collide forget each other, which only delays their reuse.
  struct Visit {
    std::size_t hash = 0;
    std::uint64_t number = 0;
  };

  bool admits(const std::string& key) const;
  bool is_outdated(const Member& member) const;
  std::optional<Retirement> expiry_of(const Member& member) const;
  Member& add_member(const Job& job);
  void on_rewound(Member& member, const ReadyPart& part);
  void on_lost(Member& member, LogLevel level, const std::string& what);
  void retire(Member& member, Retirement reason);
  void sweep();
  std::int64_t held_bytes() const;

  Context context_;
  WorkerSource& source_;
  Callback on_change_;
  Tenants tenants_;
  // The first is the least recently used. Those that are rewinding are here too.
  Members idle_;
  Members busy_;
  std::unordered_map<const Job*, Member*> loans_;
  std::vector<Visit> last_visits_;
  std::uint64_t visits_ = 0;
  Counts counts_;
  Timer sweeping_;
};

// All that jobs must have in common to share a worker.
std::string reuse_key_of(const Job& job);

}  // namespace sandboxd
