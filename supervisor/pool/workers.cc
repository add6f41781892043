#include "supervisor/pool/workers.h"

#include <sys/socket.h>

#include "ipc/unix_socket.h"

namespace sandboxd {
namespace {

constexpr auto kTrimmingInterval = std::chrono::seconds(1);

DeathCause cause_of(const Worker& worker, const Death& death) {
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

Result<Workers::Unborn> Workers::create(WorkerHolder& holder) {
  auto sockets = socket_pair(SOCK_STREAM);
  RETURN_IF_FAILED(sockets);
  Result<std::unique_ptr<CgroupSlot>> cgroup;
  if (cgroups_ != nullptr) cgroup = cgroups_->acquire();
  RETURN_IF_FAILED(cgroup);
  auto owned = std::make_unique<Worker>(loop_, children_, std::move(sockets->first), std::move(*cgroup),
                                        [this](Worker& gone, const Death& death) { forget(gone, death); });
  Worker* worker = owned.get();
  workers_.emplace(worker, std::move(owned));
  worker->hand_to(holder, WorkerState::Starting);
  return Unborn{worker, std::move(sockets->second)};
}

void Workers::retire(Worker& worker) {
  worker.release();
  retired_.push_back(&worker);
  if (!retirement_.is_set()) retirement_.set(kHousekeepingDelay);
}

void Workers::kill_retired() {
  for (Worker* worker : retired_) worker->kill(DeathCause::Retired);
  retired_.clear();
}

void Workers::trim_cgroups() {
  if (cgroups_->remove_spare_slots()) trimming_.set(kTrimmingInterval);
}

void Workers::forget(Worker& worker, const Death& death) {
  if (on_death) on_death(cause_of(worker, death));
  std::erase(retired_, &worker);
  if (auto cgroup = worker.take_cgroup()) {
    cgroups_->release(std::move(cgroup));
    if (!trimming_.is_set()) trimming_.set(kTrimmingInterval);
  }
  loop_.destroy_later(std::move(workers_.extract(&worker).mapped()));
}

}  // namespace sandboxd
