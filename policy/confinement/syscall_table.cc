#include "policy/confinement/syscall_table.h"

#include <linux/futex.h>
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

}  // namespace

std::span<const SyscallRule> syscall_rules() {
  return kRules;
}

}  // namespace sandboxd
