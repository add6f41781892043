#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ipc/json/writer.h"
#include "supervisor/daemon/resources.h"
#include "supervisor/jobs/scheduler.h"
#include "supervisor/pool/pools.h"

namespace sandboxd {

class Egress;
class History;

// Tells what the daemon is doing, and which layers of confinement are in force.
class Status {
 public:
  Status(const PoolContext& context, const Resources& resources, const Pools& pools,
         const Scheduler& scheduler, const History& history, const Egress& egress)
      : context_(context),
        cgroups_(resources.cgroups),
        host_warnings_(resources.host_warnings),
        pools_(pools),
        scheduler_(scheduler),
        history_(history),
        egress_(egress),
        started_at_(Clock::now()) {}

  // The result of the method `status`.
  JsonObject report(const Caller& reader, bool is_draining,
                    const std::optional<std::string>& http_warning) const;

  // One sentence for each layer that is not in force, and each weakness of the host.
  std::vector<std::string> warnings() const;

 private:
  JsonObject confinement() const;
  JsonArray workers() const;
  JsonArray templates() const;
  JsonArray networks(const Caller& reader) const;

  PoolContext context_;
  const CgroupLayer& cgroups_;
  const std::vector<std::string>& host_warnings_;
  const Pools& pools_;
  const Scheduler& scheduler_;
  const History& history_;
  const Egress& egress_;
  Clock::time_point started_at_;
};

}  // namespace sandboxd
