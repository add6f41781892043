#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <csignal>
#include <map>

#include "base/os/files.h"
#include "ipc/unix_socket.h"
#include "policy/confinement/rlimits.h"
#include "policy/confinement/seccomp.h"
#include "policy/confinement/syscall_table.h"
#include "tests/probe/probe.h"
#include "tests/support/checks.h"
#include "tests/support/process.h"
#include "tests/support/temp_folder.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a whole expression.
#define ATTEMPT(...) Attempt([&]() -> long { return __VA_ARGS__; })

namespace sandboxd::test {
namespace {

using Attempts = std::map<std::string, Attempt>;

// Each attempt must meet `refusal` in a worker, with namespaces or without, and succeed at the `control`
// stage.
void check_refused(const std::string& refusal, const Attempts& attempts, Stage control = Stage::Unconfined) {
  for (const auto& attempt : attempts) {
    INFO(attempt.first);
    CHECK(probe(Stage::Worker, LayerMode::Off, attempt.second) == refusal);
    CHECK(probe(Stage::Worker, LayerMode::Auto, attempt.second) == refusal);
    CHECK(probe(control, LayerMode::Off, attempt.second) == kSucceeded);
  }
}

void check_killed(const Attempts& attempts, Stage control = Stage::Unconfined) {
  check_refused(killed_by(SIGSYS), attempts, control);
}

long map_memory(int flags, int file = -1, std::size_t bytes = 4096) {
  return ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, file, 0) == MAP_FAILED ? -1 : 0;
}

long start_thread() {
  pthread_t thread{};
  errno = ::pthread_create(&thread, nullptr, [](void*) -> void* { return nullptr; }, nullptr);
  return errno == 0 ? 0 : -1;
}

}  // namespace

TEST_CASE("a worker can map private memory, tell the time and draw random bytes") {
  timespec now{};
  for (const Attempt& attempt : {ATTEMPT(map_memory(MAP_PRIVATE | MAP_ANONYMOUS)),
                                 ATTEMPT(::syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now)),
                                 ATTEMPT(::syscall(SYS_getrandom, &now, sizeof now, 0))}) {
    CHECK(probe(Stage::Worker, LayerMode::Auto, attempt) == kSucceeded);
  }
}

TEST_CASE("a worker can neither open nor look at a file that everyone may read") {
  const TempFolder folder;
  const std::string file = folder.write("file", "content");
  const std::string link = folder / "link";
  REQUIRE(::symlink(file.c_str(), link.c_str()) == 0);
  struct stat status{};
  std::array<char, 256> buffer{};
  check_refused(failed_with(EACCES),
                {{"open", ATTEMPT(::open(file.c_str(), O_RDONLY))},
                 {"open a folder", ATTEMPT(::open(folder.path().c_str(), O_RDONLY | O_DIRECTORY))},
                 {"stat", ATTEMPT(::stat(file.c_str(), &status))},
                 {"access", ATTEMPT(::access(file.c_str(), R_OK))},
                 {"readlink", ATTEMPT(::readlink(link.c_str(), buffer.data(), buffer.size()))}});
}

TEST_CASE("a worker that changes files is killed") {
  const TempFolder folder;
  REQUIRE(::chmod(folder.path().c_str(), 0777) == 0);
  const std::string file = folder.write("file", "content");
  const std::string doomed = folder.write("doomed", "");
  const std::string made = folder / "made";
  check_killed({{"mkdir", ATTEMPT(::mkdir(made.c_str(), 0700))},
                {"unlink", ATTEMPT(::unlink(doomed.c_str()))},
                {"rename", ATTEMPT(::rename(file.c_str(), file.c_str()))},
                {"chmod", ATTEMPT(::chmod(file.c_str(), 0644))},
                {"truncate", ATTEMPT(::truncate(file.c_str(), 0))},
                {"chdir", ATTEMPT(::chdir(folder.path().c_str()))},
                {"memfd_create", ATTEMPT(::memfd_create("probe", 0))}});
}

TEST_CASE("a worker that makes or uses a socket or another descriptor is killed") {
  const TempFolder folder;
  const sockaddr_un address = must(unix_address(folder / "socket"));
  const auto* name = reinterpret_cast<const sockaddr*>(&address);
  const Descriptor listener(::socket(AF_UNIX, SOCK_STREAM, 0));
  const Descriptor caller(::socket(AF_UNIX, SOCK_STREAM, 0));
  REQUIRE(::bind(listener.get(), name, sizeof address) == 0);
  REQUIRE(::listen(listener.get(), 4) == 0);
  const Descriptor waiting = must(connect_unix(folder / "socket"));
  const auto pair = must(socket_pair(SOCK_STREAM));
  std::array<int, 2> ends{};
  check_killed({{"Unix socket", ATTEMPT(::socket(AF_UNIX, SOCK_STREAM, 0))},
                {"TCP socket", ATTEMPT(::socket(AF_INET, SOCK_STREAM, 0))},
                {"UDP socket", ATTEMPT(::socket(AF_INET, SOCK_DGRAM, 0))},
                {"socketpair", ATTEMPT(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()))},
                {"connect", ATTEMPT(::connect(caller.get(), name, sizeof address))},
                {"accept", ATTEMPT(::accept(listener.get(), nullptr, nullptr))},
                {"sendto", ATTEMPT(::send(pair.first.get(), "x", 1, 0))},
                {"pipe", ATTEMPT(::pipe(ends.data()))},
                {"dup", ATTEMPT(::dup(waiting.get()))},
                {"fcntl", ATTEMPT(::fcntl(waiting.get(), F_GETFL))},
                {"ioctl", ATTEMPT(::ioctl(waiting.get(), FIONREAD, ends.data()))}});
}

TEST_CASE("a worker that starts a process, a thread or a program is killed") {
  const TempFolder folder;
  const std::string script = folder.write_program("program", "#!/bin/sh\n");
  check_killed({{"fork", ATTEMPT(::fork())},
                {"clone", ATTEMPT(::syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0))},
                {"thread", start_thread},
                {"execve", ATTEMPT(::execl(script.c_str(), "program", nullptr))},
                {"unshare", ATTEMPT(::unshare(CLONE_FILES))}});
}

TEST_CASE("a worker cannot trace or signal another process") {
  const Process bystander({.words = {"sleep", "600"}});
  const pid_t other = bystander.pid();
  const sigval nothing{};
  rlimit limit{};
  // Yama lets a process be traced by its parent alone, so the control asks for that.
  check_killed({{"ptrace", ATTEMPT(::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr))},
                {"process_vm_readv", ATTEMPT(::syscall(SYS_process_vm_readv, other, 0, 0, 0, 0, 0))},
                {"kill", ATTEMPT(::kill(other, SIGCONT))},
                {"kill a group", ATTEMPT(::kill(-other, SIGCONT))},
                {"tkill", ATTEMPT(::syscall(SYS_tkill, other, SIGCONT))},
                {"sigqueue", ATTEMPT(::sigqueue(other, SIGCONT, nothing))},
                {"setpriority", ATTEMPT(::setpriority(PRIO_PROCESS, other, 19))},
                {"prlimit", ATTEMPT(::prlimit(other, RLIMIT_CORE, nullptr, &limit))}});
  check_refused(failed_with(EPERM), {{"tgkill", ATTEMPT(::syscall(SYS_tgkill, other, other, SIGCONT))}});
}

TEST_CASE("a worker that maps memory which its limit would not count is killed") {
  const TempFolder folder;
  const Descriptor file = must(open_file(folder.write("file", "content"), O_RDONLY));
  check_killed({{"shared", ATTEMPT(map_memory(MAP_SHARED | MAP_ANONYMOUS))},
                {"growing down", ATTEMPT(map_memory(MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN))},
                {"from a file", ATTEMPT(map_memory(MAP_PRIVATE, file.get()))}});
}

TEST_CASE("a worker can lower its limits and never raise them") {
  const auto set = [](auto resource, rlim_t value) {
    const rlimit limit{value, value};
    return ::setrlimit(resource, &limit);
  };
  check_refused(failed_with(EPERM), {{"descriptors", ATTEMPT(set(RLIMIT_NOFILE, 2))},
                                     {"processes", ATTEMPT(set(RLIMIT_NPROC, 1))}});
  const auto under_data_limit = [](const Attempt& attempt) {
    return probe(Stage::Worker, LayerMode::Auto, ATTEMPT(limit_data(64 * kMiB) ? attempt() : 0));
  };
  CHECK(under_data_limit(ATTEMPT(set(RLIMIT_DATA, 65 * kMiB))) == failed_with(EPERM));
  CHECK(under_data_limit(ATTEMPT(map_memory(MAP_PRIVATE | MAP_ANONYMOUS, -1, 16 * kMiB))) == kSucceeded);
  CHECK(under_data_limit(ATTEMPT(map_memory(MAP_PRIVATE | MAP_ANONYMOUS, -1, 65 * kMiB))) ==
        failed_with(ENOMEM));
}

TEST_CASE("a worker that gives an allowed call other arguments is killed") {
  int word = 0;
  check_killed({{"dumpable", ATTEMPT(::prctl(PR_SET_DUMPABLE, 1, 0, 0, 0))},
                {"shared futex", ATTEMPT(::syscall(SYS_futex, &word, FUTEX_WAKE, 1, 0, 0, 0))},
                {"madvise", ATTEMPT(::madvise(nullptr, 0, MADV_DONTFORK))}});
}

TEST_CASE("each call that only a template needs kills a worker") {
  const TempFolder folder;
  const Descriptor file = must(open_file(folder.write("file", "content"), O_RDONLY));
  const auto ends = must(socket_pair(SOCK_SEQPACKET));
  must(send_packet(ends.second.get(), "x"));
  const SeccompFilter filter = must(SeccompFilter::for_worker());
  msghdr empty{};
  char byte = 0;
  const Attempts attempts{
      {"clone", ATTEMPT(::syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0))},
      {"recvmsg", ATTEMPT(::recvmsg(ends.first.get(), &empty, 0))},
      {"sendmsg", ATTEMPT(::sendmsg(ends.first.get(), &empty, 0))},
      {"pread64", ATTEMPT(::pread(file.get(), &byte, 1, 0))},
      {"rt_sigaction", ATTEMPT(std::signal(SIGSYS, SIG_IGN) == SIG_ERR ? -1 : 0)},
      {"close", ATTEMPT(::close(file.get()))},
      // A kernel before 6.1 does not know the advice.
      {"madvise", ATTEMPT(::madvise(nullptr, 0, kCollapseAdvice) == 0 || errno == EINVAL ? 0 : -1)},
      // A template leads its session, and so is told EPERM by the kernel itself.
      {"setpgid", ATTEMPT(::setpgid(0, 0) == 0 || errno == EPERM ? 0 : -1)},
      {"getppid", ATTEMPT(::getppid())},
      {"prctl", ATTEMPT(::prctl(PR_SET_PDEATHSIG, 0, 0, 0, 0))},
      {"seccomp", ATTEMPT(filter.load() ? 0 : -1)},
  };
  check_killed(attempts, Stage::Template);
  for (const SyscallRule& rule : syscall_rules()) {
    INFO("no attempt for ", std::string(rule.name));
    if (rule.use == SyscallUse::TemplateOnly) CHECK(attempts.contains(rule.name));
  }
}

TEST_CASE("the report of a forbidden call has its number, and cannot be used to survive another") {
  const auto with_report = [](void (*report)(int), const Attempt& attempt) {
    const SeccompFilter filter = must(SeccompFilter::for_worker());
    return probe(Stage::Template, LayerMode::Off, [&] {
      report_forbidden_call(report);
      return filter.load() ? attempt() : -1;
    });
  };
  const Attempt forbidden = ATTEMPT(::socket(AF_UNIX, SOCK_STREAM, 0));
  CHECK(with_report([](int number) { ::_exit(number == SYS_socket ? 0 : EINVAL); }, forbidden) == kSucceeded);
  CHECK(with_report([](int) {}, forbidden) == killed_by(SIGSYS));

  static sigjmp_buf escape;
  const Attempt twice = [&] {
    if (sigsetjmp(escape, 1) < 2) forbidden();
    return 0L;
  };
  static int reports = 0;
  CHECK(with_report([](int) { siglongjmp(escape, ++reports); }, twice) == killed_by(SIGSYS));
}

TEST_CASE("a worker that has a handler for every SIGSYS is killed all the same") {
  const auto before = std::signal(SIGSYS, [](int) {});
  const std::string forbidden =
      probe(Stage::Worker, LayerMode::Off, ATTEMPT(::socket(AF_UNIX, SOCK_STREAM, 0)));
  const std::string template_only = probe(Stage::Worker, LayerMode::Off, ATTEMPT(::getppid()));
  const std::string refused = probe(Stage::Worker, LayerMode::Off, ATTEMPT(::access("/", R_OK)));
  std::signal(SIGSYS, before);
  CHECK(forbidden == killed_by(SIGSYS));
  CHECK(template_only == killed_by(SIGSYS));
  CHECK(refused == failed_with(EACCES));
}

TEST_CASE("a template can open no file or socket, and fork nothing but a worker") {
  const TempFolder folder;
  const std::string file = folder.write("file", "content");
  const auto in_template = [](const Attempt& attempt) {
    return probe(Stage::Template, LayerMode::Off, attempt);
  };
  CHECK(in_template(ATTEMPT(::open(file.c_str(), O_RDONLY))) == failed_with(EACCES));
  CHECK(in_template(ATTEMPT(::socket(AF_UNIX, SOCK_STREAM, 0))) == killed_by(SIGSYS));
  CHECK(in_template(ATTEMPT(::fork())) == killed_by(SIGSYS));
}

#ifdef __x86_64__
TEST_CASE("a worker that calls the kernel as an x32 or 32-bit program is killed") {
  const Attempt x32 = ATTEMPT(::syscall(__X32_SYSCALL_BIT | SYS_getpid));
  CHECK(probe(Stage::Unconfined, LayerMode::Off, x32) != killed_by(SIGSYS));
  CHECK(probe(Stage::Worker, LayerMode::Auto, x32) == killed_by(SIGSYS));

  // The 32-bit getpid has the number of the 64-bit writev, which is allowed.
  const Attempt legacy = [] {
    long result = SYS_writev;
    asm volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
    return result;
  };
  const bool kernel_has_entry = probe(Stage::Unconfined, LayerMode::Off, legacy) == kSucceeded;
  CHECK(probe(Stage::Worker, LayerMode::Auto, legacy) == killed_by(kernel_has_entry ? SIGSYS : SIGSEGV));
}
#endif

}  // namespace sandboxd::test
