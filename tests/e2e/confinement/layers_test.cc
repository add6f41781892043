#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>

#include "base/os/files.h"
#include "base/strings.h"
#include "policy/limits.h"
#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

constexpr const char* kNeedsRoot = "only root may look into a worker or change user";

std::string link_of(pid_t pid, std::string_view name) {
  std::array<char, PATH_MAX> target{};
  REQUIRE(::readlink(proc_path(pid, name).c_str(), target.data(), target.size() - 1) > 0);
  return target.data();
}

std::string setting_in(const std::string& file) {
  return std::string(trim(must(read_file(file))));
}

void check_mandatory_layers(pid_t worker, uid_t uid) {
  const auto status = [&](std::string_view name) { return proc_field(worker, "status", name); };
  const auto limit = [&](std::string_view name) { return proc_field(worker, "limits", name); };
  CHECK(status("Uid:") == text("{0} {0} {0} {0}", uid));
  CHECK_FALSE(status("Gid:").starts_with("0 "));
  CHECK(status("Groups:").empty());
  for (const char* set : {"CapInh:", "CapPrm:", "CapEff:", "CapAmb:"})
    CHECK(status(set) == "0000000000000000");
  CHECK(status("NoNewPrivs:") == "1");
  CHECK(status("Seccomp:") == "2");
  // It reports a forbidden call before it dies.
  CHECK((std::stoull(status("SigCgt:"), nullptr, 16) >> (SIGSYS - 1) & 1) == 1);
  CHECK(status("Threads:") == "1");
  CHECK(limit("Max core file size") == "0 0 bytes");
  CHECK(limit("Max file size") == "0 0 bytes");
  CHECK(limit("Max processes") == "0 0 processes");
  CHECK(limit("Max open files") == "1 1 files");
  CHECK(proc_file(worker, "oom_score_adj") == "1000\n");
  CHECK(proc_file(worker, "environ").find_first_not_of('\0') == std::string::npos);

  const auto descriptors = must(list_folder(proc_path(worker, "fd")));
  REQUIRE(descriptors.size() == 1);
  CHECK(link_of(worker, "fd/" + descriptors[0]).starts_with("socket:"));

  // The kernel gives root the files of a process that cannot be dumped.
  struct stat owner{};
  REQUIRE(::stat(proc_path(worker, "mem").c_str(), &owner) == 0);
  CHECK(owner.st_uid == 0);

  const std::string mappings = proc_file(worker, "maps");
  for (const std::string_view mapping : split(mappings, "\n")) {
    const std::string_view access = split(mapping, " ")[1];
    CHECK_MESSAGE((access[1] != 'w' || access[3] != 's'), "shared and writable: ", std::string(mapping));
  }
}

std::size_t mentions(const std::string& whole, std::string_view word) {
  return std::ranges::count_if(split(whole, "\n"),
                               [&](std::string_view line) { return line.contains(word); });
}

void check_runs_without(const Daemon& daemon, const std::string& layer) {
  check_serves(daemon);
  CHECK(daemon.status()["confinement"][layer] == false);
  check_cases(daemon,
              {{"buffers",
                {"() => { const held = []; while (held.length < 300) held.push(new Uint8Array(1 << 20)) }",
                 "", no_hurry()},
                {.error = "MEMORY"}},
               {"Wasm", {"() => void new WebAssembly.Memory({ initial: 4800 })"}, {.error = "MEMORY"}}});
}

// `options` must make a host that lacks the layer.
void check_missing_layer(DaemonOptions options, const std::string& key, const std::string& layer) {
  const Daemon daemon(options);
  check_runs_without(daemon, layer);
  std::string warnings;
  for (const Json& warning : daemon.status()["warnings"].elements()) {
    warnings += warning.string() + '\n';
    CHECK(mentions(daemon.log(), warning.string()) == 1);
  }
  CHECK(mentions(warnings, layer) == 1);

  options.settings.push_back(key + "=required");
  const Finished refused = Daemon::run_to_end(options);
  CHECK(refused.status != 0);
  CHECK_CONTAINS(refused.err, layer);
  CHECK_CONTAINS(refused.err, "required");
}

}  // namespace

TEST_CASE("a warm worker of a root daemon has no privilege, environment or descriptor but its socket") {
  SKIP_UNLESS(is_root(), kNeedsRoot);
  for (const std::string mode : {"auto", "off"}) {
    // The daemon inherits a descriptor that is not closed on exec.
    const Daemon daemon(
        {.settings = {"pool.warm=1", "confinement.user=54322", "confinement.namespaces=" + mode},
         .environment = {"SECRET=value"},
         .launcher = {"sh", "-c", "exec \"$@\" 9</dev/null", "sh"}});
    const pid_t worker = daemon.await_workers("warm", 1).front();
    check_mandatory_layers(worker, 54322);
    CHECK(proc_field(worker, "status", "CapBnd:") == "0000000000000000");
  }
}

TEST_CASE("a warm worker of an ordinary user's daemon is confined as well") {
  SKIP_UNLESS(is_root(), kNeedsRoot);
  const Daemon daemon({.settings = {"pool.warm=1"}, .environment = {"SECRET=value"}, .user = kOrdinaryUser});
  check_mandatory_layers(daemon.await_workers("warm", 1).front(), kOrdinaryUser.uid);
}

TEST_CASE("a running job has hard limits on its memory and CPU time") {
  const Daemon daemon;
  const RunningJob running = start_spinning(daemon);
  for (const char* name : {"Max data size", "Max cpu time"})
    CHECK_FALSE(proc_field(running.worker, "limits", name).contains("unlimited"));
}

TEST_CASE("a worker has namespaces of its own, an empty root and no network") {
  SKIP_UNLESS(is_root(), kNeedsRoot);
  SKIP_UNLESS(host_offers_namespaces(), kNoNamespaces);
  const Daemon daemon({.settings = {"pool.warm=1", "confinement.namespaces=required"}});
  const pid_t worker = daemon.await_workers("warm", 1).front();
  CHECK(daemon.status()["confinement"]["namespaces"] == true);
  for (const char* kind : {"ns/user", "ns/mnt", "ns/net", "ns/ipc", "ns/uts"})
    CHECK(link_of(worker, kind) != link_of(daemon.pid(), kind));
  CHECK(must(list_folder(proc_path(worker, "root"))).empty());
  CHECK(must(list_folder(proc_path(worker, "cwd"))).empty());
  CHECK(mentions(proc_file(worker, "mounts"), " ") == 1);
  CHECK_CONTAINS(proc_file(worker, "mounts"), " / tmpfs ro,");
  CHECK(mentions(proc_file(worker, "net/route"), "\t0") == 0);
}

TEST_CASE("a worker is alone in a cgroup that caps its memory, processes and CPU") {
  SKIP_UNLESS(host_offers_cgroups(), kNoCgroups);
  const Daemon daemon({.settings = {"confinement.cgroups=required", "confinement.cpu_percent=20"}});
  // It computes, since the cap of a job that waits is lowered to what it holds.
  const RunningJob running = start_job(
      daemon, {spinning_job().code, "", {{"memoryMb", 200}, {"timeoutMs", 300'000}, {"cpuMs", 300'000}}});
  const CgroupLayout layout = cgroups_of(running.worker);
  const bool legacy = layout.memory->version == CgroupVersion::V1;
  CHECK(daemon.status()["confinement"]["cgroup"] == (legacy ? "v1" : "v2"));
  CHECK(layout.memory->folder.starts_with(own_cgroup_layout().memory->folder + "/sandboxd-"));
  for (const auto& place : {layout.memory, layout.pids, layout.cpu})
    CHECK(setting_in(place->folder + "/cgroup.procs") == std::to_string(running.worker));

  const std::int64_t cap =
      std::stoll(setting_in(memory_cap_file(layout.memory->version, layout.memory->folder)));
  CHECK(cap > (200 + kMemoryHeadroomMb) * kMiB);
  CHECK(cap < 450 * kMiB);
  CHECK(setting_in(layout.pids->folder + "/pids.max") == "1");
  CHECK(setting_in(layout.cpu->folder + (legacy ? "/cpu.cfs_quota_us" : "/cpu.max")).starts_with("20000"));
}

TEST_CASE("layers that are off are not in force, and memory is still capped") {
  const Daemon daemon({.settings = {"pool.warm=1", "confinement.cgroups=off", "confinement.namespaces=off"}});
  const pid_t worker = daemon.await_workers("warm", 1).front();
  CHECK(proc_file(worker, "cgroup") == proc_file(::getpid(), "cgroup"));
  CHECK_CONTAINS(proc_file(worker, "mounts"), " /proc ");
  CHECK(daemon.status()["confinement"]["namespaces"] == false);
  check_runs_without(daemon, "cgroup");
}

TEST_CASE("missing cgroups are one warning under auto, and stop the start when required") {
  SKIP_UNLESS(is_root() || !host_offers_cgroups(), "this user has cgroups, and cannot become one without");
  check_missing_layer({.user = is_root() ? std::optional(kOrdinaryUser) : std::nullopt},
                      "confinement.cgroups", "cgroup");
}

TEST_CASE("missing namespaces are one warning under auto, and stop the start when required") {
  // A process whose user is not mapped into its namespace can make no further one.
  DaemonOptions options{.user = is_root() ? std::optional(kOrdinaryUser) : std::nullopt};
  if (host_offers_namespaces()) options.launcher = {"unshare", "--user"};
  check_missing_layer(options, "confinement.namespaces", "namespaces");
}

TEST_CASE("workers may not be root") {
  SKIP_UNLESS(is_root(), kNeedsRoot);
  const Finished refused = Daemon::run_to_end({.settings = {"confinement.user=root"}});
  CHECK(refused.status != 0);
  CHECK_CONTAINS(refused.err, "confinement.user");
}

}  // namespace sandboxd::test
