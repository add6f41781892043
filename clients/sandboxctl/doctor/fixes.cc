#include "clients/sandboxctl/doctor/fixes.h"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>

#include "base/os/files.h"
#include "base/strings.h"
#include "policy/cgroup/layout.h"
#include "policy/socket_paths.h"

namespace sandboxd::cli {
namespace {

bool exists(const char* path) {
  return ::access(path, F_OK) == 0;
}

bool sysctl_is(std::string_view name, std::string_view value) {
  return trim(read_file(text("/proc/sys/{}", name)).value_or("")) == value;
}

std::string restart_step(const HostFacts& host) {
  return host.has_systemd ? "sudo systemctl restart sandboxd.service" : "then start sandboxd again";
}

Fix turn_on(const HostFacts& host, std::string_view key) {
  return {text("sudo sandboxctl config set {} auto   (and drop any --set of that key)", key),
          restart_step(host)};
}

Fix set_sysctl(const HostFacts& host, std::string_view assignment) {
  return {text("echo {} | sudo tee -a /etc/sysctl.d/60-sandboxd.conf", assignment), "sudo sysctl --system",
          restart_step(host)};
}

Fix fix_permission(const HostFacts& host, const std::string& socket) {
  // The first thing that can be seen on the way up is what keeps this user out.
  std::string barrier = socket;
  struct stat status{};
  while (::stat(barrier.c_str(), &status) != 0 && barrier != parent_folder(barrier))
    barrier = parent_folder(barrier);
  const bool is_socket = barrier == socket;
  if ((status.st_mode & (is_socket ? S_IWGRP : S_IXGRP)) == 0) {
    if (!is_socket) return {text("the folder {0} is closed to you: sudo chmod a+x {0}", barrier)};
    return {"the socket is its owner's alone; open it to a group that you are in:",
            "sudo sandboxctl config set socket.group sandboxd-clients", restart_step(host)};
  }
  const passwd* me = ::getpwuid(::geteuid());
  const std::string user = me != nullptr ? me->pw_name : std::to_string(::geteuid());
  const group* owners = ::getgrgid(status.st_gid);
  const std::string name = owners != nullptr ? owners->gr_name : std::to_string(status.st_gid);
  const std::string log_in = text("log in again, or run: newgrp {}", name);
  for (char** member = owners != nullptr ? owners->gr_mem : nullptr; member != nullptr && *member != nullptr;
       ++member) {
    if (user == *member) return {text("you joined the group {} after this login began;", name), log_in};
  }
  if (host.in_container) return {text("start this container with: --group-add {}", status.st_gid)};
  return {text("sudo usermod --append --groups {} {}", name, user), log_in};
}

}  // namespace

HostFacts HostFacts::gather() {
  const auto memory = own_cgroup_layout().memory;
  return {
      .in_container = exists("/.dockerenv") || exists("/run/.containerenv") ||
                      std::getenv("KUBERNETES_SERVICE_HOST") != nullptr ||
                      std::getenv("container") != nullptr,
      .has_systemd = exists("/run/systemd/system"),
      .has_cgroup_v2 = memory && memory->version == CgroupVersion::V2,
      .apparmor_restricts_user_namespaces = sysctl_is("kernel/apparmor_restrict_unprivileged_userns", "1"),
      .unprivileged_clone_is_off = sysctl_is("kernel/unprivileged_userns_clone", "0"),
      .user_namespace_limit_is_zero = sysctl_is("user/max_user_namespaces", "0")};
}

Fix fix_cgroups(const HostFacts& host, std::string_view reason) {
  if (reason.ends_with("confinement.cgroups is off")) return turn_on(host, "confinement.cgroups");
  if (host.in_container && !host.has_systemd) {
    return {"containers get read-only cgroups by default. Make sandboxd the container's only process,",
            "run it with --user 0 --cap-add SETUID --cap-add SETGID --cap-add KILL, and",
            "  Docker 28 or later: docker run --cgroupns=private --security-opt writable-cgroups=true ...",
            "  Podman: podman run --cgroupns=private --security-opt unmask=/sys/fs/cgroup ...",
            "or do without, and cap the container as a whole: --memory, --cpus, --pids-limit"};
  }
  if (reason.contains("not all mounted") || reason.contains("split between"))
    return {"boot with: systemd.unified_cgroup_hierarchy=1 cgroup_enable=memory"};
  if (!host.has_cgroup_v2) {
    return {
        "cgroup v1 is not delegated to users. Start sandboxd as root (its workers still drop to "
        "confinement.user),",
        "or boot with: systemd.unified_cgroup_hierarchy=1"};
  }
  if (!host.has_systemd) {
    return {
        "give the daemon a cgroup of its own. As root, in the shell that is to become it:",
        "echo '+memory +pids +cpu' > /sys/fs/cgroup/cgroup.subtree_control",
        "mkdir /sys/fs/cgroup/sandboxd && echo $$ > /sys/fs/cgroup/sandboxd/cgroup.procs && exec sandboxd"};
  }
  return {
      "the daemon needs a delegated cgroup of its own. The packaged sandboxd.service has one; for another "
      "unit:",
      "sudo systemctl edit sandboxd.service, and add under [Service]: Delegate=memory pids cpu",
      restart_step(host), "or, by hand: systemd-run --user --scope --property Delegate=yes sandboxd"};
}

Fix fix_namespaces(const HostFacts& host, std::string_view reason) {
  if (reason.ends_with("confinement.namespaces is off")) return turn_on(host, "confinement.namespaces");
  if (host.user_namespace_limit_is_zero) return set_sysctl(host, "user.max_user_namespaces=1024");
  if (host.unprivileged_clone_is_off) return set_sysctl(host, "kernel.unprivileged_userns_clone=1");
  if (host.in_container) {
    return {
        "Docker's default seccomp and AppArmor profiles refuse namespaces and mounts. To trade them for "
        "sandboxd's:",
        "docker run --security-opt seccomp=seccomp.json --security-opt apparmor=unconfined ...",
        "seccomp.json is in /usr/share/doc/sandboxd/examples/containers;",
        "or do without: the worker's own seccomp filter still hides files and the network"};
  }
  if (host.apparmor_restricts_user_namespaces) {
    return {
        "Ubuntu gives user namespaces only to programs with an AppArmor profile. Load the package's, which "
        "must",
        "name the path of sandboxd-worker:", "sudo apparmor_parser --replace /etc/apparmor.d/sandboxd-worker",
        restart_step(host)};
  }
  return {
      "the kernel needs CONFIG_USER_NS, and the daemon must not run in a chroot. Under systemd, its unit "
      "needs",
      "RestrictNamespaces=user mnt net ipc uts, and SystemCallFilter= must allow @mount"};
}

Fix fix_connection(const HostFacts& host, const std::string& socket, int error) {
  if (error == EACCES) return fix_permission(host, socket);
  Fix fix;
  if (host.has_systemd && socket == kSystemSocketPath) {
    fix = {"sudo systemctl enable --now sandboxd.socket sandboxd.service",
           "if it does not stay up: journalctl --unit sandboxd.service --lines 50"};
  } else {
    fix = {text("start the daemon: sandboxd --socket {}", socket)};
  }
  fix.emplace_back("if it listens elsewhere, name that socket with --socket or $SANDBOXD_SOCKET");
  return fix;
}

Fix read_the_log(const HostFacts& host) {
  return {host.has_systemd ? "see why: journalctl --unit sandboxd.service --lines 50"
                           : "see why in the daemon's log",
          restart_step(host)};
}

}  // namespace sandboxd::cli
