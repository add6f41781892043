#include "policy/confinement/confine.h"

#include <sched.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>

#include "base/os/files.h"
#include "policy/confinement/namespaces.h"
#include "policy/confinement/privileges.h"
#include "policy/confinement/rlimits.h"

namespace sandboxd {
namespace {

// The value is why the namespaces were left out, where `mode` allows that.
Result<std::optional<std::string>> enter_namespaces_as(LayerMode mode) {
  if (mode == LayerMode::Off) return "confinement.namespaces is off";
  if (mode == LayerMode::Auto) {
    if (const Result<> probed = probe_namespaces(); !probed) return probed.error();
  }
  const Result<> entered = enter_namespaces();
  if (!entered) return failure("namespaces are required, but {}", entered.error());
  return std::nullopt;
}

Result<> start_session() {
  if (::setsid() < 0) return system_failure("cannot leave the terminal's session");
  return {};
}

Result<> start_process_group() {
  if (::setpgid(0, 0) != 0) return system_failure("cannot start a process group");
  return {};
}

Result<> enter_cgroup(std::span<Descriptor> procs_files) {
  for (Descriptor& procs_file : procs_files) {
    if (procs_file && ::write(procs_file.get(), "0", 1) != 1) {
      // Older kernels check the writer's rights, and not those of the supervisor that opened the file.
      return system_failure("cannot enter the cgroup", errno == EACCES ? "(it takes Linux 5.16)" : "");
    }
    procs_file.reset();
  }
  return {};
}

bool catches_every_sigsys() {
  struct sigaction action{};
  ::sigaction(SIGSYS, nullptr, &action);
  return action.sa_handler != SIG_DFL && (action.sa_flags & SA_RESETHAND) == 0;
}

}  // namespace

Result<Confinement> Confinement::enter_as_template(const Plan& plan) {
  const auto template_filter = SeccompFilter::for_template();
  RETURN_IF_FAILED(template_filter);
  auto worker_filter = SeccompFilter::for_worker();
  RETURN_IF_FAILED(worker_filter);
  auto killing_filter = SeccompFilter::for_worker_that_catches_sigsys();
  RETURN_IF_FAILED(killing_filter);
  Confinement confinement(plan.supervisor, std::move(*worker_filter), std::move(*killing_filter));

  clear_environment();
  RETURN_IF_FAILED(start_session());
  // When the host runs out of memory, the kernel should pick a worker before anything else.
  RETURN_IF_FAILED(write_control_file("/proc/self/oom_score_adj", "1000"));
  RETURN_IF_FAILED(leave_root(plan.account));
  const auto missing = enter_namespaces_as(plan.namespaces);
  RETURN_IF_FAILED(missing);
  RETURN_IF_FAILED(drop_capabilities());
  RETURN_IF_FAILED(hide_memory());
  RETURN_IF_FAILED(limit_template());
  RETURN_IF_FAILED(die_with(plan.supervisor));
  RETURN_IF_FAILED(template_filter->load());

  confinement.namespaces_missing_ = *missing;
  return confinement;
}

pid_t Confinement::fork_worker() {
  return static_cast<pid_t>(::syscall(SYS_clone, CLONE_PARENT | SIGCHLD, nullptr, nullptr, nullptr, nullptr));
}

Result<> Confinement::enter_as_worker(std::span<Descriptor> procs_files) const {
  RETURN_IF_FAILED(die_with(supervisor_));
  RETURN_IF_FAILED(enter_cgroup(procs_files));
  RETURN_IF_FAILED(start_process_group());
  RETURN_IF_FAILED(limit_worker());
  return (catches_every_sigsys() ? killing_filter_ : worker_filter_).load();
}

Result<> confine_broker(Account account, pid_t supervisor, std::int64_t memory_bytes) {
  const auto filter = SeccompFilter::for_broker();
  RETURN_IF_FAILED(filter);
  clear_environment();
  RETURN_IF_FAILED(start_session());
  RETURN_IF_FAILED(leave_root(account));
  RETURN_IF_FAILED(drop_capabilities());
  RETURN_IF_FAILED(hide_memory());
  RETURN_IF_FAILED(limit_template());
  RETURN_IF_FAILED(limit_data(memory_bytes));
  RETURN_IF_FAILED(die_with(supervisor));
  return filter->load();
}

}  // namespace sandboxd
