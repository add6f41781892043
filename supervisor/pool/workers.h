#pragma once

#include <memory>
#include <ranges>
#include <unordered_map>
#include <vector>

#include "policy/cgroup/tree.h"
#include "supervisor/io/events.h"
#include "supervisor/pool/worker.h"

namespace sandboxd {

// How long forks and exits are put off after a job starts or ends. They are most of a job's cost, and this
// keeps them from competing with the job and its answer.
constexpr auto kHousekeepingDelay = std::chrono::microseconds(1500);

// Owns every worker, whoever holds it, and gives its cgroup back once it has been reaped.
class Workers {
 public:
  // `cgroups` is null where they are not in force.
  Workers(EventLoop& loop, Children& children, CgroupTree* cgroups);

  struct Unborn {
    Worker* worker;
    // The worker's own end, for the template to pass on.
    Descriptor socket;
  };
  Result<Unborn> create(WorkerHolder& holder);

  // Takes a worker from its holder, and kills it after kHousekeepingDelay.
  void retire(Worker& worker);

  auto all() const { return std::views::keys(workers_); }

  // Hears once of every worker's end.
  std::function<void(DeathCause)> on_death;

 private:
  void forget(Worker& worker, const Death& death);
  void kill_retired();
  void trim_cgroups();

  EventLoop& loop_;
  Children& children_;
  CgroupTree* cgroups_;
  std::unordered_map<Worker*, std::unique_ptr<Worker>> workers_;
  std::vector<Worker*> retired_;
  Timer retirement_;
  Timer trimming_;
};

}  // namespace sandboxd
