#include "supervisor/pool/workers.h"

#include <sys/socket.h>

#include "ipc/unix_socket.h"

namespace sandboxd {

Workers::Workers(EventLoop& loop, Children& children, CgroupTree* cgroups)
    : loop_(loop), children_(children), cgroups_(cgroups), retirement_(loop, [this] { kill_retired(); }) {}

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
  for (Worker* worker : retired_) worker->kill();
  retired_.clear();
}

void Workers::forget(Worker& worker, const Death& death) {
  const bool is_expected = death.killed_by_supervisor || worker.state() == WorkerState::Ending;
  if (!is_expected && on_unexpected_death) on_unexpected_death(death);
  std::erase(retired_, &worker);
  if (auto cgroup = worker.take_cgroup()) cgroups_->release(std::move(cgroup));
  loop_.destroy_later(std::move(workers_.extract(&worker).mapped()));
}

}  // namespace sandboxd
