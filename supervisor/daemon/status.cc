#include "supervisor/daemon/status.h"

#include <array>

#include "base/version.h"
#include "supervisor/records/history/history.h"
#include "supervisor/services/network/egress.h"

namespace sandboxd {
namespace {

constexpr std::array kFeatures{"execute",  "cancel",     "status",    "describe", "tools",      "stream",
                               "tenants",  "history",    "profiles",  "sessions", "workspaces", "environment",
                               "files",    "node",       "isolation", "networks", "languages",  "typedTools",
                               "approval", "toolSearch", "remote",    "repl",     "trial"};

JsonObject describe_child(const Keeper& keeper) {
  const Child* process = keeper.ready() != nullptr ? keeper.ready() : keeper.starting();
  return JsonObject()
      .add("pid", process != nullptr ? std::optional(process->pid()) : std::nullopt)
      .add("state", process == nullptr    ? "down"
                    : process->is_ready() ? "ready"
                                          : "starting");
}

JsonArray describe_faults(const Pools& pools) {
  JsonArray list;
  for (const auto& [profile, reason] : pools.faults()) {
    const Pool* pool = pools.find(profile);
    const bool is_serving = pool != nullptr && pool->templates().is_any_ready();
    list.add(JsonObject().add("profile", profile).add("reason", reason).add("serving", is_serving));
  }
  return list;
}

}  // namespace

JsonObject Status::report(const Caller& reader, bool is_draining,
                          const std::optional<std::string>& http_warning) const {
  const Config::Pool& limits = context_.config.pool;
  const Capacity& capacity = scheduler_.capacity();
  JsonArray all_warnings = JsonArray::of(warnings());
  for (const std::string& warning : history_.warnings()) all_warnings.add(warning);
  if (http_warning) all_warnings.add(*http_warning);
  const Keeper* broker = egress_.keeper();
  if (broker != nullptr && broker->ready() == nullptr && broker->trouble())
    all_warnings.add("no request can be sent: " + *broker->trouble());
  JsonObject status;
  status.add("version", version())
      .add("v8", pools_.standard().facts()->v8_version)
      .add("features", JsonArray::of(kFeatures))
      .add("pid", ::getpid())
      .add("caller", reader.name)
      .add("uptimeMs", to_milliseconds(Clock::now() - started_at_))
      .add("draining", is_draining)
      .add("activeCount", capacity.active())
      .add("waitingCount", capacity.waiting())
      .add("warmCount", pools_.warm_count())
      .add("queuedCount", scheduler_.queued_count())
      .add("sessionCount", scheduler_.sessions().size())
      .add("profiles", JsonArray::of(std::views::keys(context_.config.profiles)))
      .add("brokenProfiles", describe_faults(pools_))
      .add("networks", networks(reader))
      .add("pool", JsonObject()
                       .add("warm", limits.warm)
                       .add("maxActive", limits.max_active)
                       .add("maxBusy", limits.max_busy)
                       .add("queueLimit", limits.queue_limit)
                       .add("memoryBudgetMb", limits.memory_budget_bytes / kMiB)
                       .add("memoryPromisedMb", capacity.reserved_bytes() / kMiB))
      .add("reuse", scheduler_.tenant_workers().describe())
      .add("confinement", confinement())
      .add("warnings", all_warnings);
  if (reader.is_administrator) status.add("workers", workers()).add("templates", templates());
  if (reader.is_administrator && broker != nullptr) status.add("broker", describe_child(*broker));
  return status;
}

std::vector<std::string> Status::warnings() const {
  std::vector<std::string> warnings = host_warnings_;
  if (!cgroups_) {
    warnings.push_back(
        text("cgroups are not in force, so rlimits alone cap memory and nothing caps the CPU rate: {}",
             cgroups_.error()));
  }
  if (const auto& missing = pools_.standard().facts()->namespaces_missing) {
    warnings.push_back(
        text("namespaces are not in force, so seccomp alone hides files and the network: {}", *missing));
  }
  return warnings;
}

JsonObject Status::confinement() const {
  JsonObject layers;
  layers.add("seccomp", true).add("rlimits", true);
  cgroups_ ? layers.add("cgroup", (*cgroups_)->version() == CgroupVersion::V1 ? "v1" : "v2")
           : layers.add("cgroup", false);
  return layers.add("namespaces", !pools_.standard().facts()->namespaces_missing);
}

JsonArray Status::networks(const Caller& reader) const {
  JsonArray names;
  for (const auto& [name, network] : context_.config.networks) {
    if (reader.is_administrator || network.callers.contains(reader.name)) names.add(name);
  }
  return names;
}

JsonArray Status::workers() const {
  JsonArray list;
  for (const WorkerProcess* worker : context_.workers.all()) {
    if (worker->pid() != 0)
      list.add(JsonObject().add("pid", worker->pid()).add("state", name_of(worker->state())));
  }
  return list;
}

JsonArray Status::templates() const {
  JsonArray list;
  for (const Pool& pool : pools_.all()) {
    if (!pool.is_running()) continue;
    for (const Keeper& keeper : pool.templates().all()) {
      list.add(JsonObject()
                   .add("profile", pool.profile())
                   .add_members(describe_child(keeper))
                   .add("warmCount", pool.warm_count())
                   .add_present("trouble", pool.trouble()));
    }
  }
  return list;
}

}  // namespace sandboxd
