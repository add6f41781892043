#include "supervisor/pool/workers.h"

#include <sys/socket.h>

#include "ipc/unix_socket.h"

namespace sandboxd {
namespace {

constexpr auto kTrimmingInterval = std::chrono::seconds(1);

DeathCause cause_of(const WorkerProcess& worker, const Death& death) {
  if (const auto ours = worker.killed_for()) return *ours;
  if (worker.state() == WorkerState::Ending) return DeathCause::Retired;
  const DeathCause cause = death.cause();
  return cause == DeathCause::Crash && worker.state() == WorkerState::Starting ? DeathCause::FailedStart
                                                                               : cause;
}

}  // namespace

Workers::Workers(EventLoop& loop, Children& children, CgroupTree* cgroups)
    : loop_(loop),
      children_(children),
      cgroups_(cgroups),
      retirement_(loop, [this] { kill_retired(); }),
      trimming_(loop, [this] { trim_cgroups(); }) {}

Result<std::pair<Lease, Workers::PendingFork>> Workers::create() {
  auto sockets = socket_pair(SOCK_STREAM);
  RETURN_IF_FAILED(sockets);
  Result<std::unique_ptr<CgroupSlot>> cgroup;
  if (cgroups_ != nullptr) cgroup = cgroups_->acquire();
  RETURN_IF_FAILED(cgroup);
  Registry& registry = *this;
  auto worker = std::make_shared<WorkerProcess>(loop_, children_, registry, std::move(sockets->first),
                                                std::move(*cgroup));
  workers_.emplace(worker.get(), worker);
  return std::pair(Lease(worker), PendingFork{worker, std::move(sockets->second)});
}

void Workers::on_retired(WorkerProcess& worker) {
  retired_.push_back(workers_.at(&worker));
  if (!retirement_.is_set()) retirement_.set(kHousekeepingDelay);
}

void Workers::kill_retired() {
  for (const auto& worker : retired_) worker->kill(DeathCause::Retired);
  retired_.clear();
}

void Workers::trim_cgroups() {
  if (cgroups_->remove_spare_slots()) trimming_.set(kTrimmingInterval);
}

void Workers::on_gone(WorkerProcess& worker, const Death& death) {
  if (on_death) on_death(cause_of(worker, death));
  if (auto cgroup = worker.take_cgroup()) {
    cgroups_->release(std::move(cgroup));
    if (!trimming_.is_set()) trimming_.set(kTrimmingInterval);
  }
  loop_.destroy_later(std::move(workers_.extract(&worker).mapped()));
}

}  // namespace sandboxd
