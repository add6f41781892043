#include "clients/sandboxctl/doctor/fixes.h"

#include <cerrno>

#include "base/strings.h"
#include "policy/socket_paths.h"
#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("the doctor's fix follows the host") {
  using namespace cli;
  const HostFacts docker{
      .in_container = true, .has_cgroup_v2 = true, .apparmor_restricts_user_namespaces = true};
  const HostFacts ubuntu{
      .has_systemd = true, .has_cgroup_v2 = true, .apparmor_restricts_user_namespaces = true};
  CHECK_CONTAINS(join(fix_namespaces(docker, ""), " "), "--security-opt seccomp=seccomp.json");
  CHECK_CONTAINS(join(fix_namespaces(ubuntu, ""), " "), "/etc/apparmor.d/sandboxd-worker");
  CHECK_CONTAINS(join(fix_namespaces({.user_namespace_limit_is_zero = true}, ""), " "),
                 "user.max_user_namespaces=");
  CHECK_CONTAINS(join(fix_cgroups(docker, ""), " "), "writable-cgroups=true");
  CHECK_CONTAINS(join(fix_cgroups(ubuntu, ""), " "), "Delegate=");
  CHECK_CONTAINS(join(fix_connection(ubuntu, kSystemSocketPath, ECONNREFUSED), " "),
                 "systemctl enable --now");
}

}  // namespace sandboxd::test
