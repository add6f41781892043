#include "policy/confinement/syscall_table.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace sandboxd {
namespace {

using enum SyscallUse;

// PR_SET_VMA, which older headers lack.
constexpr std::uint32_t kNameMapping = 0x53564D41;

// The kernel reads only the low half of an int argument.
constexpr ArgumentCheck int_is(unsigned index, std::uint32_t value) {
  return {index, 0xFFFF'FFFF, value};
}

constexpr SyscallRule refused(const char* name, int error, std::string_view reason) {
  return {name, Refused, reason, std::nullopt, error};
}

constexpr SyscallRule no_files(const char* name) {
  return refused(name, EACCES, "V8, ICU and libc look for time zones and CPU facts in files");
}

constexpr SyscallRule advice(int kind, std::string_view reason) {
  return {"madvise", Everyone, reason, int_is(2, kind)};
}

constexpr SyscallRule futex(int operation) {
  return {"futex", Everyone, "locks, within the process",
          ArgumentCheck{1, 0xFFFF'FFFF & ~std::uint64_t{FUTEX_CLOCK_REALTIME},
                        static_cast<std::uint64_t>(operation)}};
}

// RLIMIT_DATA counts no shared or downward-growing mapping, so only plain private memory may be mapped.
constexpr std::uint64_t kHarmlessMapFlags = MAP_NORESERVE | MAP_FIXED | MAP_FIXED_NOREPLACE;
constexpr ArgumentCheck kPrivateMemory{3, 0xFFFF'FFFF & ~kHarmlessMapFlags, MAP_PRIVATE | MAP_ANONYMOUS};

constexpr auto kRules = std::to_array<SyscallRule>({
    {"read", Everyone, "frames from the supervisor, on the only descriptor"},
    {"write", Everyone, "frames to the supervisor; the template's diagnostics"},
    {"writev", Everyone, "a frame in one call"},
    {"ppoll", Everyone, "looking for a frame; a library's timers, in the template"},
    {"mmap", Everyone, "the heap, buffers and code", kPrivateMemory},
    {"munmap", Everyone, "giving memory back"},
    {"mremap", Everyone, "realloc"},
    {"mprotect", Everyone, "committing reserved memory; code pages"},
    {"pkey_mprotect", Everyone, "V8 guards code pages with protection keys"},
    {"brk", Everyone, "malloc"},
    advice(MADV_DONTNEED, "giving memory back"),
    advice(MADV_FREE, "giving memory back"),
    advice(MADV_HUGEPAGE, "fewer faults in a large heap"),
    futex(FUTEX_WAIT_PRIVATE),
    futex(FUTEX_WAKE_PRIVATE),
    futex(FUTEX_WAIT_BITSET_PRIVATE),
    {"clock_gettime", Everyone, "time, where the vDSO cannot tell it"},
    {"clock_getres", Everyone, "V8 asks how fine the clock is"},
    {"gettimeofday", Everyone, "Date, where the vDSO cannot tell it"},
    {"time", Everyone, "ICU, where the vDSO cannot tell it"},
    {"getrusage", Everyone, "a job's CPU time and peak memory"},
    {"getrandom", Everyone, "Math.random's seed, and crypto"},
    {"getpid", Everyone, "V8 and abort() ask"},
    {"gettid", Everyone, "V8 and abort() ask"},
    {"sched_yield", Everyone, "V8's spin locks"},
    {"prlimit64", Everyone, "lowering its own limits for the job", int_is(0, 0)},
    {"rt_sigaction", Everyone, "resetting a fault's handler"},
    {"rt_sigprocmask", Everyone, "the Wasm trap handler; abort()"},
    {"rt_sigreturn", Everyone, "returning from the Wasm trap handler"},
    {"restart_syscall", Everyone, "resuming a wait after being stopped"},
    {"kill", Everyone, "raising a fatal signal again; each process is alone in its group", int_is(0, 0)},
    {"exit", Everyone, "ending"},
    {"exit_group", Everyone, "ending"},

    {"clone", TemplateOnly, "forking a worker", ArgumentCheck{0, ~std::uint64_t{0}, CLONE_PARENT | SIGCHLD}},
    {"recvmsg", TemplateOnly, "a new worker's descriptors"},
    {"sendmsg", TemplateOnly, "a new worker's pid"},
    {"pread64", TemplateOnly, "its own size, from a file opened beforehand"},
    {"madvise", TemplateOnly, "putting its heap on huge pages", int_is(2, kCollapseAdvice)},
    {"rt_sigaction", TemplateOnly, "a worker with its own handler would survive forbidden calls",
     int_is(0, SIGSYS)},
    {"close", TemplateOnly, "dropping descriptors"},
    {"setpgid", TemplateOnly, "a process group for each worker", int_is(1, 0)},
    {"getppid", TemplateOnly, "seeing that the supervisor still lives"},
    {"prctl", TemplateOnly, "dying with the supervisor", int_is(0, PR_SET_PDEATHSIG)},
    {"seccomp", TemplateOnly, "adding the worker's filter", ArgumentCheck{1, 0xFFFF'FFFF, 0}},

    {"prctl", Refused, "V8 names its mappings, where the kernel lets it", int_is(0, kNameMapping), EINVAL},
    refused("tgkill", EPERM, "abort() tries it, then faults"),
    refused("sched_getaffinity", EPERM, "libc counts CPUs"),
    refused("sysinfo", EPERM, "libc's qsort asks how much memory there is"),
    no_files("open"),
    no_files("openat"),
    no_files("access"),
    no_files("faccessat"),
    no_files("stat"),
    no_files("lstat"),
    no_files("fstat"),
    no_files("newfstatat"),
    no_files("statx"),
    no_files("readlink"),
    no_files("readlinkat"),
});

constexpr SyscallRule socket_of(int family, int type, int protocol, std::string_view reason) {
  // The rest of the type is flags.
  const ArgumentCheck type_check{1, 0xF, static_cast<std::uint64_t>(type)};
  return {"socket", Everyone, reason, int_is(0, family), 0, {type_check, int_is(2, protocol)}};
}

// Not F_SETOWN, which would let it signal another process.
constexpr SyscallRule descriptor_flags(int command) {
  return {"fcntl", Everyone, "sockets that do not block", int_is(1, command)};
}

constexpr SyscallRule no_library_files(const char* name) {
  return refused(name, EACCES, "libc, OpenSSL and c-ares look for settings in files");
}

// It opens no file and no Unix socket, so neither the state folder nor the daemon's socket is within reach.
constexpr auto kBrokerRules = std::to_array<SyscallRule>({
    socket_of(AF_INET, SOCK_STREAM, IPPROTO_TCP, "requests"),
    socket_of(AF_INET6, SOCK_STREAM, IPPROTO_TCP, "requests"),
    socket_of(AF_INET, SOCK_STREAM, 0, "long DNS answers"),
    socket_of(AF_INET6, SOCK_STREAM, 0, "long DNS answers"),
    socket_of(AF_INET, SOCK_DGRAM, 0, "DNS"),
    socket_of(AF_INET6, SOCK_DGRAM, 0, "DNS"),
    socket_of(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE, "the list of the host's own addresses"),
    {"bind", Everyone, "that list; nothing can listen"},
    {"connect", Everyone, "sockets"},
    {"getpeername", Everyone, "sockets"},
    {"getsockname", Everyone, "sockets"},
    {"getsockopt", Everyone, "sockets"},
    {"setsockopt", Everyone, "sockets"},
    {"shutdown", Everyone, "sockets"},
    {"close", Everyone, "sockets"},
    {"read", Everyone, "sockets"},
    {"recvfrom", Everyone, "sockets"},
    {"recvmsg", Everyone, "sockets"},
    {"write", Everyone, "sockets"},
    {"writev", Everyone, "libc's report of a fatal error"},
    {"sendto", Everyone, "sockets"},
    {"sendmsg", Everyone, "sockets"},
    descriptor_flags(F_GETFL),
    descriptor_flags(F_SETFL),
    descriptor_flags(F_GETFD),
    descriptor_flags(F_SETFD),
    {"poll", Everyone, "the loop"},
    {"restart_syscall", Everyone, "a poll that was interrupted"},
    {"eventfd2", Everyone, "libcurl makes one for each pool of connections"},

    {"brk", Everyone, "malloc"},
    {"mmap", Everyone, "malloc; nothing executable", kPrivateMemory, 0, {ArgumentCheck{2, PROT_EXEC, 0}}},
    {"mremap", Everyone, "malloc"},
    {"munmap", Everyone, "malloc"},
    advice(MADV_DONTNEED, "malloc"),
    futex(FUTEX_WAKE_PRIVATE),

    {"clock_gettime", Everyone, "where the vDSO cannot answer"},
    {"gettimeofday", Everyone, "where the vDSO cannot answer"},
    {"time", Everyone, "where the vDSO cannot answer"},
    {"getrandom", Everyone, "TLS and DNS"},
    {"getpid", Everyone, "OpenSSL looks for a fork"},
    {"gettid", Everyone, "abort"},
    {"rt_sigprocmask", Everyone, "abort"},
    {"exit_group", Everyone, "its end"},

    no_library_files("open"),
    no_library_files("openat"),
    no_library_files("access"),
    no_library_files("stat"),
    no_library_files("fstat"),
    no_library_files("newfstatat"),
    refused("sysinfo", ENOSYS, "qsort asks how much memory there is"),
});

}  // namespace

std::span<const SyscallRule> syscall_rules() {
  return kRules;
}

std::span<const SyscallRule> broker_syscall_rules() {
  return kBrokerRules;
}

}  // namespace sandboxd
