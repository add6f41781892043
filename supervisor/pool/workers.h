#pragma once

#include <memory>
#include <ranges>
#include <unordered_map>
#include <vector>

#include "policy/cgroup/tree.h"
#include "supervisor/io/events.h"
#include "supervisor/pool/worker_process.h"

namespace sandboxd {

// How long forks and exits are put off after a job starts or ends. They are most of a job's cost, and this
// keeps them from competing with the job and its answer.
constexpr auto kHousekeepingDelay = std::chrono::microseconds(1500);

// Knows every worker, whoever has its lease. It kills those whose lease was dropped, after
// kHousekeepingDelay, and takes a worker's cgroup back once it has been reaped. It must outlive every lease.
class Workers final : private WorkerProcess::Registry {
 public:
  // `cgroups` is null where they are not in force.
  Workers(EventLoop& loop, Children& children, CgroupTree* cgroups);

  // What a template needs to fork a worker.
  struct PendingFork {
    std::shared_ptr<WorkerProcess> worker;
    // The worker's own end.
    Descriptor socket;
  };
  Result<std::pair<Lease, PendingFork>> create();

  auto all() const { return std::views::keys(workers_); }

  // Hears once of every worker's end.
  std::function<void(DeathCause)> on_death;

 private:
  void on_retired(WorkerProcess& worker) override;
  void on_gone(WorkerProcess& worker, const Death& death) override;
  void kill_retired();
  void trim_cgroups();

  EventLoop& loop_;
  Children& children_;
  CgroupTree* cgroups_;
  std::unordered_map<const WorkerProcess*, std::shared_ptr<WorkerProcess>> workers_;
  std::vector<std::shared_ptr<WorkerProcess>> retired_;
  Timer retirement_;
  Timer trimming_;
};

}  // namespace sandboxd
