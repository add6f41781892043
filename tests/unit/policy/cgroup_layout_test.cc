#include "base/units.h"
#include "policy/cgroup/host_resources.h"
#include "policy/cgroup/tree.h"
#include "tests/support/checks.h"
#include "tests/support/temp_folder.h"

namespace sandboxd::test {
namespace {

constexpr HostResources kMachine{.cores = 16, .memory_bytes = 64 * kGiB};

std::string v1_mount(std::string_view controllers, std::string_view root = "/") {
  return text("40 36 0:36 {} /sys/fs/cgroup/{} rw shared:9 - cgroup cgroup rw,{}\n", root, controllers,
              controllers);
}

std::string v2_mount(std::string_view point, std::string_view root = "/") {
  return text("46 36 0:42 {} {} rw,nosuid - cgroup2 cgroup2 rw,nsdelegate\n", root, point);
}

std::string shown(const std::optional<CgroupPlace>& place) {
  return place ? text("{} {}", place->version == CgroupVersion::V1 ? "v1" : "v2", place->folder) : "none";
}

CgroupLayout layout_in(const TempFolder& mount, CgroupVersion version) {
  const CgroupPlace place{version, mount / "cgroup", mount / "cgroup/pod/container"};
  return {place, place, place};
}

}  // namespace

TEST_CASE("on cgroup v2 every controller is in the one hierarchy") {
  const CgroupLayout layout = parse_cgroup_layout(
      "0::/system.slice/a:b.service\n", "22 1 8:1 / / rw - ext4 /dev/sda rw\n" + v2_mount("/sys/fs/cgroup"));
  for (const auto& place : {layout.memory, layout.pids, layout.cpu})
    CHECK(shown(place) == "v2 /sys/fs/cgroup/system.slice/a:b.service");
}

TEST_CASE("on a hybrid host each controller is found in its own v1 hierarchy") {
  const CgroupLayout layout = parse_cgroup_layout(
      "5:cpuset:/set\n4:memory:/m\n3:pids:/\n2:cpu,cpuacct:/c\n1:name=systemd:/s\n0::/unified\n",
      v1_mount("memory") + v1_mount("pids") + v1_mount("cpu,cpuacct") + v1_mount("cpuset") +
          v2_mount("/sys/fs/cgroup/unified"));
  CHECK(shown(layout.memory) == "v1 /sys/fs/cgroup/memory/m");
  CHECK(shown(layout.pids) == "v1 /sys/fs/cgroup/pids");
  CHECK(shown(layout.cpu) == "v1 /sys/fs/cgroup/cpu,cpuacct/c");
}

TEST_CASE("a container's cgroup is found beneath the part of the hierarchy that it is shown") {
  const auto memory = [](std::string_view memberships, const std::string& mounts) {
    return shown(parse_cgroup_layout(memberships, mounts).memory);
  };
  const std::string docker = v1_mount("memory", "/docker/abc");
  CHECK(memory("4:memory:/docker/abc\n", docker) == "v1 /sys/fs/cgroup/memory");
  CHECK(memory("4:memory:/docker/abc/inner\n", docker) == "v1 /sys/fs/cgroup/memory/inner");
  CHECK(memory("4:memory:/docker/abcdef\n", docker) == "none");
  CHECK(memory("0::/\n", v2_mount("/sys/fs/cgroup")) == "v2 /sys/fs/cgroup");
  CHECK(memory("0::/../outside\n", v2_mount("/sys/fs/cgroup")) == "none");
  CHECK(memory("0::/a b/c\n", v2_mount("/my\\040groups", "/a\\040b")) == "v2 /my groups/c");
  CHECK(memory("0::/a b\n", v2_mount("/groups\\040")) == "v2 /groups /a b");
  CHECK(memory("4:memory:/m\n0::/\n", v2_mount("/sys/fs/cgroup/unified")) == "none");
  CHECK(memory("", "") == "none");
  CHECK(memory("nonsense\n0::/\n", "- cgroup2\n1 2 3\n") == "none");
}

TEST_CASE("the tightest v2 limit from the daemon's cgroup upwards bounds its resources") {
  const TempFolder mount;
  mount.write("memory.max", "1\n");
  mount.write("cgroup/pod/memory.max", "1073741824\n");
  mount.write("cgroup/pod/cpu.max", "max 100000\n");
  mount.write("cgroup/pod/container/memory.max", "max\n");
  mount.write("cgroup/pod/container/cpu.max", "125000 50000\n");
  const HostResources host = within_cgroup_limits(kMachine, layout_in(mount, CgroupVersion::V2));
  CHECK(host.cores == 3);
  CHECK(host.memory_bytes == kGiB);
}

TEST_CASE("v1 limits bound the daemon's resources, and v1's words for no limit do not") {
  const TempFolder mount;
  const CgroupLayout layout = layout_in(mount, CgroupVersion::V1);
  mount.write("cgroup/pod/container/memory.limit_in_bytes", "9223372036854771712\n");
  mount.write("cgroup/pod/container/cpu.cfs_quota_us", "-1\n");
  mount.write("cgroup/pod/container/cpu.cfs_period_us", "100000\n");
  CHECK(within_cgroup_limits(kMachine, layout).cores == kMachine.cores);
  CHECK(within_cgroup_limits(kMachine, layout).memory_bytes == kMachine.memory_bytes);

  mount.write("cgroup/memory.limit_in_bytes", "536870912\n");
  mount.write("cgroup/pod/container/cpu.cfs_quota_us", "10000\n");
  CHECK(within_cgroup_limits(kMachine, layout).cores == 1);
  CHECK(within_cgroup_limits(kMachine, layout).memory_bytes == 512 * kMiB);
}

TEST_CASE("memory.oom.group is found on the daemon's cgroup or above it") {
  const TempFolder mount;
  const CgroupLayout layout = layout_in(mount, CgroupVersion::V2);
  mount.write("cgroup/pod/container/memory.oom.group", "0\n");
  CHECK_FALSE(oom_group_folder(layout));
  mount.write("cgroup/pod/container/memory.oom.group", "1\n");
  CHECK(oom_group_folder(layout) == mount / "cgroup/pod/container");
  mount.write("cgroup/pod/memory.oom.group", "1\n");
  CHECK(oom_group_folder(layout) == mount / "cgroup/pod");
}

TEST_CASE("cgroups that the daemon cannot use are refused with the reason") {
  const TempFolder mount;
  const auto refusal = [](const CgroupLayout& layout) {
    return CgroupTree::create(layout, 100).error_or("made");
  };
  CgroupLayout layout = layout_in(mount, CgroupVersion::V2);
  CHECK_CONTAINS(refusal({}), "not all mounted");
  mount.write("cgroup/pod/container/cgroup.controllers", "memory pids cpuset\n");
  CHECK_CONTAINS(refusal(layout), "cpu controller is not delegated");
  mount.write("cgroup/pod/container/cgroup.controllers", "cpu memory pids\n");
  mount.write("cgroup/pod/container/cgroup.type", "domain\n");
  mount.write("cgroup/pod/container/cgroup.procs", text("1\n{}\n", ::getpid()));
  CHECK_CONTAINS(refusal(layout), "other processes share");
  layout.cpu->version = CgroupVersion::V1;
  CHECK_CONTAINS(refusal(layout), "split between");
}

}  // namespace sandboxd::test
