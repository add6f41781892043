#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>

#include "base/os/accounts.h"
#include "base/os/descriptor.h"
#include "policy/confinement/seccomp.h"
#include "policy/layer_mode.h"

namespace sandboxd {

// Confinement comes in two stages. What is slow or can be inherited is done once, in the template; each
// worker adds the rest. A failure at any step means that no job may run in the process.
class Confinement {
 public:
  struct Plan {
    LayerMode namespaces = LayerMode::Auto;
    // Used only by a process that starts as root.
    Account account;
    pid_t supervisor = 0;
  };

  // Confines this process, which must have one thread. It can then open no file.
  static Result<Confinement> enter_as_template(const Plan& plan);

  // Like fork, except that the child's parent is the supervisor. libc's fork handlers do not run, which is
  // sound while the template has one thread.
  static pid_t fork_worker();

  // Confines a new worker. It enters the cgroup whose `procs_files` are given, and closes them. The caller
  // has closed whatever else it inherited, but for the worker's socket.
  Result<> enter_as_worker(std::span<Descriptor> procs_files) const;

  // Why there are no namespaces; nothing if they are in force.
  const std::optional<std::string>& namespaces_missing() const { return namespaces_missing_; }

 private:
  Confinement(pid_t supervisor, SeccompFilter worker_filter, SeccompFilter killing_filter)
      : supervisor_(supervisor),
        worker_filter_(std::move(worker_filter)),
        killing_filter_(std::move(killing_filter)) {}

  pid_t supervisor_;
  SeccompFilter worker_filter_;
  SeccompFilter killing_filter_;
  std::optional<std::string> namespaces_missing_;
};

// Confines the egress broker, which must have one thread. It can then open nothing but internet sockets.
// `account` is used only by a process that starts as root.
Result<> confine_broker(Account account, pid_t supervisor, std::int64_t memory_bytes);

}  // namespace sandboxd
