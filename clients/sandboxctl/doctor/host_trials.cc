#include "clients/sandboxctl/doctor/host_trials.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <functional>

#include "base/os/files.h"
#include "base/os/random.h"
#include "base/strings.h"
#include "ipc/unix_socket.h"
#include "policy/cgroup/tree.h"
#include "policy/confinement/confine.h"
#include "policy/confinement/namespaces.h"
#include "policy/confinement/privileges.h"
#include "policy/confinement/rlimits.h"

namespace sandboxd::cli {
namespace {

constexpr Account kNobody{65534, 65534};
constexpr std::int64_t kMemoryCap = 16 * kMiB;
constexpr std::size_t kMemoryWanted = 4 * kMemoryCap;

// Runs `trial` in a child, which may hand over to a sibling as a template does to a worker, and gives the
// signal that ended either, or 0. This process must have no other children.
int supervise(const std::function<Result<>()>& trial, int complaints) {
  const pid_t child = ::fork();
  if (child <= 0) {
    const Result<> tried = child == 0 ? trial() : system_failure("cannot fork");
    if (!tried) std::ignore = write_all(complaints, tried.error());
    ::_exit(0);
  }
  int signal = 0;
  for (int status = 0; TEMP_FAILURE_RETRY(::wait(&status)) > 0;) {
    if (WIFSIGNALED(status)) signal = WTERMSIG(status);
  }
  return signal;
}

// Succeeds if the trial ended by `signal`, or by itself for 0, and had no complaint.
Result<> expect(int signal, const std::function<Result<>()>& trial) {
  auto ends = socket_pair(SOCK_STREAM);
  RETURN_IF_FAILED(ends);
  const pid_t supervisor = ::fork();
  if (supervisor < 0) return system_failure("cannot fork");
  if (supervisor == 0) ::_exit(supervise(trial, ends->second.get()));
  ends->second.reset();
  const std::string complaint = read_all(ends->first.get(), "the trial", kMiB).value_or("");
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(supervisor, &status, 0)) < 0 || !WIFEXITED(status))
    return failure("the trial was cut short");
  if (!complaint.empty()) return std::unexpected(complaint);
  if (WEXITSTATUS(status) != signal)
    return failure("the trial ended with signal {}, not {}", WEXITSTATUS(status), signal);
  return {};
}

// Goes the whole way of a worker, but for the two optional layers.
Result<> expect_of_worker(int signal, const std::function<Result<>()>& trial) {
  return expect(signal, [&]() -> Result<> {
    const auto confinement = Confinement::enter_as_template({LayerMode::Off, kNobody, ::getppid()});
    RETURN_IF_FAILED(confinement);
    const pid_t worker = Confinement::fork_worker();
    if (worker < 0) return system_failure("cannot fork a worker");
    if (worker > 0) return {};
    RETURN_IF_FAILED(confinement->enter_as_worker({}));
    return trial();
  });
}

void* map_memory() {
  return ::mmap(nullptr, kMemoryWanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

Result<> try_seccomp() {
  return expect_of_worker(SIGSYS, []() -> Result<> {
    const Descriptor made(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    return failure("a confined child called socket(), and lived");
  });
}

Result<> try_rlimits() {
  return expect_of_worker(0, []() -> Result<> {
    if (map_memory() == MAP_FAILED) return system_failure("cannot map memory even before the limit is set");
    RETURN_IF_FAILED(limit_data(kMemoryWanted + kMemoryCap));
    if (map_memory() != MAP_FAILED) return failure("a confined child mapped memory past RLIMIT_DATA");
    return {};
  });
}

// A file and an abstract socket that anyone on the host can reach.
class Bait {
 public:
  Bait() : path_("/tmp/sandboxctl-doctor-" + random_hex(8)) {}
  Bait(const Bait&) = delete;
  ~Bait() { ::unlink(path_.c_str()); }

  Result<> lay() {
    RETURN_IF_FAILED(open_file(path_, O_WRONLY | O_CREAT | O_EXCL, 0600));
    std::ranges::copy(path_, &address_.sun_path[1]);
    listener_.reset(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::bind(listener_.get(), address(), sizeof address_) != 0 || ::listen(listener_.get(), 4) != 0)
      return system_failure("cannot listen on a socket");
    return {};
  }

  bool shows_file() const { return ::access(path_.c_str(), F_OK) == 0; }
  bool takes_connection() const {
    const Descriptor client(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    return ::connect(client.get(), address(), sizeof address_) == 0;
  }

 private:
  const sockaddr* address() const { return reinterpret_cast<const sockaddr*>(&address_); }

  std::string path_;
  sockaddr_un address_{.sun_family = AF_UNIX};
  Descriptor listener_;
};

// Without seccomp, which would stop the child before the namespaces could.
Result<> try_namespaces(const Bait& bait) {
  return expect(0, [&]() -> Result<> {
    RETURN_IF_FAILED(leave_root(kNobody));
    if (!bait.shows_file() || !bait.takes_connection())
      return failure("the trial's file and socket are out of reach");
    RETURN_IF_FAILED(enter_namespaces());
    RETURN_IF_FAILED(drop_capabilities());
    const auto names = list_folder("/");
    RETURN_IF_FAILED(names);
    if (!names->empty() || bait.shows_file())
      return failure("the host's files can be seen from the namespaces");
    if (bait.takes_connection()) return failure("the host's network can be reached from the namespaces");
    return {};
  });
}

Result<> try_cgroup() {
  const auto tree = CgroupTree::create(own_cgroup_layout(), 100);
  RETURN_IF_FAILED(tree);
  const auto slot = (*tree)->acquire();
  RETURN_IF_FAILED(slot);
  RETURN_IF_FAILED((*slot)->cap_memory(kMemoryCap));
  const auto procs_files = (*slot)->procs_files();
  RETURN_IF_FAILED(procs_files);
  const Result<> killed = expect(SIGKILL, [&]() -> Result<> {
    for (const int procs_file : *procs_files) RETURN_IF_FAILED(write_all(procs_file, "0"));
    auto* memory = static_cast<volatile char*>(map_memory());
    if (memory == MAP_FAILED) return system_failure("cannot map memory");
    for (std::size_t at = 0; at < kMemoryWanted; at += 4 * kKiB) memory[at] = 1;
    return failure("a child filled {} in a cgroup capped at {}", format_size(kMemoryWanted),
                   format_size(kMemoryCap));
  });
  RETURN_IF_FAILED(killed);
  if (!(*slot)->take_oom_evidence().killed) return failure("the cgroup did not count its OOM kill");
  return {};
}

}  // namespace

Findings try_host(const HostFacts& host) {
  // Were it ignored, as a parent may have left it, no child's ending could be seen.
  ::signal(SIGCHLD, SIG_DFL);
  Findings findings;
  const auto add = [&](const char* check, const Result<>& tried, const char* proof, Verdict otherwise,
                       Fix fix) {
    findings.push_back(tried ? Finding{check, Verdict::Proved, proof}
                             : Finding{check, otherwise, tried.error(), std::move(fix)});
  };

  add("seccomp", try_seccomp(), "a confined child called socket(), and was killed by SIGSYS", Verdict::Broken,
      {"sandboxd needs a kernel with CONFIG_SECCOMP_FILTER, and leave to call seccomp(), prctl() and "
       "setuid()"});
  add("rlimits", try_rlimits(), "a confined child was refused memory past RLIMIT_DATA", Verdict::Broken,
      {"sandboxd needs Linux 4.7 or later, booted without ignore_rlimit_data"});

  Bait bait;
  if (const Result<> laid = bait.lay(); !laid) {
    findings.push_back({"namespaces", Verdict::Untried, laid.error()});
  } else {
    const Result<> isolated = try_namespaces(bait);
    add("namespaces", isolated, "a child saw an empty root, and lost a file and a socket that it had reached",
        Verdict::Missing, fix_namespaces(host, isolated.error_or("")));
  }

  const Result<> capped = try_cgroup();
  add("cgroup", capped, "a child passed its cgroup's memory cap, and the OOM kill was counted",
      Verdict::Missing, fix_cgroups(host, capped.error_or("")));
  return findings;
}

}  // namespace sandboxd::cli
