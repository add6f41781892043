#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ipc/json/writer.h"
#include "policy/cgroup/tree.h"
#include "supervisor/jobs/scheduler.h"

namespace sandboxd {

// The cgroup layer, or why it is not in force.
using CgroupLayer = Result<std::unique_ptr<CgroupTree>>;

// Tells what the daemon is doing, and which layers of confinement are in force.
class Status {
 public:
  Status(const PoolContext& context, const CgroupLayer& cgroups, const Pool& pool, const Scheduler& scheduler)
      : context_(context), cgroups_(cgroups), pool_(pool), scheduler_(scheduler), started_at_(Clock::now()) {}

  // The result of the method `status`.
  JsonObject report(const Principal& reader, bool is_draining) const;

  // One sentence for each layer that is not in force.
  std::vector<std::string> warnings() const;

 private:
  JsonObject confinement() const;
  JsonArray workers() const;
  JsonArray templates() const;

  PoolContext context_;
  const CgroupLayer& cgroups_;
  const Pool& pool_;
  const Scheduler& scheduler_;
  Clock::time_point started_at_;
};

}  // namespace sandboxd
