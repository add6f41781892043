#include "supervisor/daemon/host_setup.h"

#include "policy/cgroup/layout.h"
#include "policy/confinement/privileges.h"
#include "policy/confinement/speculation.h"

namespace sandboxd {

Result<std::vector<std::string>> set_up_host(const Config::Confinement& settings) {
  RETURN_IF_FAILED(check_can_kill_workers());
  if (!settings.core_dumps) RETURN_IF_FAILED(hide_memory());

  std::vector<std::string> warnings;
  if (const Result<> restricted = restrict_speculation(settings.spectre_mitigations); !restricted)
    warnings.push_back("confinement.spectre_mitigations is not in force: " + restricted.error());
  if (const auto folder = oom_group_folder(own_cgroup_layout())) {
    warnings.push_back(text(
        "memory.oom.group is set on {}, so an OOM kill at its memory limit ends the daemon and every job, "
        "not one worker",
        *folder));
  }
  return warnings;
}

}  // namespace sandboxd
