#include "policy/confinement/seccomp.h"

#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>

#include <seccomp.h>

#include "base/os/files.h"
#include "policy/confinement/syscall_table.h"

namespace sandboxd {
namespace {

using Program = std::vector<sock_filter>;
using Action = std::uint32_t;

Result<> checked(int status, std::string_view step) {
  if (status < 0) return failure("libseccomp, {}: {}", step, std::strerror(-status));
  return {};
}

Result<> add_rule(scmp_filter_ctx context, Action action, const SyscallRule& rule) {
  const int number = seccomp_syscall_resolve_name(rule.name);
  if (number == __NR_SCMP_ERROR) return failure("libseccomp does not know the syscall {}", rule.name);
  if (number < 0) return {};
  std::vector<scmp_arg_cmp> comparisons;
  for (const auto& check : {rule.only_if, rule.and_if[0], rule.and_if[1]}) {
    if (check) comparisons.push_back({check->index, SCMP_CMP_MASKED_EQ, check->mask, check->value});
  }
  return checked(seccomp_rule_add_array(context, action, number, comparisons.size(), comparisons.data()),
                 rule.name);
}

Result<Program> export_program(scmp_filter_ctx context) {
  const Descriptor file(::memfd_create("seccomp", MFD_CLOEXEC));
  if (!file) return system_failure("memfd_create");
  RETURN_IF_FAILED(checked(seccomp_export_bpf(context, file.get()), "export"));
  ::lseek(file.get(), 0, SEEK_SET);
  const auto bytes = read_all(file.get(), "the filter", kMiB);
  RETURN_IF_FAILED(bytes);
  Program program(bytes->size() / sizeof(sock_filter));
  std::memcpy(program.data(), bytes->data(), program.size() * sizeof(sock_filter));
  return program;
}

Result<Program> compile(Action otherwise, std::optional<Action> (*action_for)(const SyscallRule&),
                        std::span<const SyscallRule> rules = syscall_rules()) {
  const std::unique_ptr<void, void (*)(scmp_filter_ctx)> context(seccomp_init(otherwise), seccomp_release);
  if (!context) return failure("libseccomp cannot start: the kernel may lack seccomp filters");
  // Covers x32 and 32-bit calls, whose numbers mean other things.
  RETURN_IF_FAILED(
      checked(seccomp_attr_set(context.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS), "arch"));
  for (const SyscallRule& rule : rules) {
    if (const auto action = action_for(rule)) RETURN_IF_FAILED(add_rule(context.get(), *action, rule));
  }
  return export_program(context.get());
}

std::optional<Action> as_listed(const SyscallRule& rule) {
  return rule.use == SyscallUse::Refused ? SCMP_ACT_ERRNO(rule.error) : SCMP_ACT_ALLOW;
}

// A signal handler takes no argument of ours.
void (*forbidden_call_reporter)(int) = nullptr;

void on_sigsys(int /*signal*/, siginfo_t* details, void* /*context*/) {
  if (details->si_code > 0) forbidden_call_reporter(details->si_syscall);
  // Either the signal ends the process, or the filter does for sending it.
  ::kill(::getpid(), SIGSYS);
}

}  // namespace

void report_forbidden_call(void (*report)(int number)) {
  forbidden_call_reporter = report;
  struct sigaction action{};
  action.sa_sigaction = on_sigsys;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  ::sigaction(SIGSYS, &action, nullptr);
}

std::string syscall_name(int number) {
  const std::unique_ptr<char, void (*)(void*)> name(
      seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number), std::free);
  return name ? name.get() : std::to_string(number);
}

Result<SeccompFilter> SeccompFilter::for_template() {
  auto program = compile(SCMP_ACT_TRAP, as_listed);
  RETURN_IF_FAILED(program);
  return SeccompFilter(std::move(*program));
}

Result<SeccompFilter> SeccompFilter::for_broker() {
  auto program = compile(SCMP_ACT_TRAP, as_listed, broker_syscall_rules());
  RETURN_IF_FAILED(program);
  return SeccompFilter(std::move(*program));
}

Result<SeccompFilter> SeccompFilter::for_worker() {
  auto program = compile(SCMP_ACT_ALLOW, [](const SyscallRule& rule) -> std::optional<Action> {
    if (rule.use != SyscallUse::TemplateOnly) return std::nullopt;
    return SCMP_ACT_TRAP;
  });
  RETURN_IF_FAILED(program);
  return SeccompFilter(std::move(*program));
}

Result<SeccompFilter> SeccompFilter::for_worker_that_catches_sigsys() {
  auto program = compile(SCMP_ACT_KILL_PROCESS, [](const SyscallRule& rule) -> std::optional<Action> {
    if (rule.use == SyscallUse::TemplateOnly) return std::nullopt;
    return SCMP_ACT_ALLOW;
  });
  RETURN_IF_FAILED(program);
  return SeccompFilter(std::move(*program));
}

// libseccomp cannot test the instruction pointer.
SeccompFilter SeccompFilter::trapping(std::span<const int> numbers, const void* exempt, std::uint16_t tag) {
  const auto load = [](std::uint32_t offset) { return sock_filter{BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}; };
  const auto skip = [](std::uint64_t value, std::uint8_t if_equal, std::uint8_t otherwise) {
    return sock_filter{BPF_JMP | BPF_JEQ | BPF_K, if_equal, otherwise, static_cast<std::uint32_t>(value)};
  };
  const sock_filter allow{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  const auto address = reinterpret_cast<std::uintptr_t>(exempt);
  constexpr std::uint32_t kCaller = offsetof(seccomp_data, instruction_pointer);

  Program program{load(offsetof(seccomp_data, nr))};
  for (auto left = static_cast<std::uint8_t>(numbers.size()); const int number : numbers)
    program.push_back(skip(number, left--, 0));
  program.insert(program.end(), {allow,
                                 load(kCaller),
                                 skip(address, 0, 3),
                                 load(kCaller + 4),
                                 skip(address >> 32, 0, 1),
                                 allow,
                                 {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRAP | tag}});
  return SeccompFilter(std::move(program));
}

Result<> SeccompFilter::load() const {
  const sock_fprog program{static_cast<unsigned short>(program_.size()),
                           const_cast<sock_filter*>(program_.data())};
  if (::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) != 0)
    return system_failure("cannot load the seccomp filter");
  return {};
}

}  // namespace sandboxd
