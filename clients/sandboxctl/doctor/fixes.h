#pragma once

#include <string>
#include <string_view>
#include <vector>

// What an operator must do about each thing that is missing.
namespace sandboxd::cli {

using Fix = std::vector<std::string>;

// What decides which fix is the right one.
struct HostFacts {
  bool in_container = false;
  bool has_systemd = false;
  bool has_cgroup_v2 = false;
  // Ubuntu, from 23.10.
  bool apparmor_restricts_user_namespaces = false;
  // Debian's own switch.
  bool unprivileged_clone_is_off = false;
  bool user_namespace_limit_is_zero = false;

  static HostFacts gather();
};

// `reason` is why the layer could not be set up.
Fix fix_cgroups(const HostFacts& host, std::string_view reason);
Fix fix_namespaces(const HostFacts& host, std::string_view reason);

// `error` is the errno of connect.
Fix fix_connection(const HostFacts& host, const std::string& socket, int error);

// For what only the daemon's log can explain.
Fix read_the_log(const HostFacts& host);

}  // namespace sandboxd::cli
